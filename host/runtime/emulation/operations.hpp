#pragma once

#include "runtime/emulation/emulation.hpp"
#include "runtime/emulation/types.hpp"

#include <set>

namespace lockstep::runtime::emulation {

/// An expression as it will be written, with the type that it had in the kernel.
struct Value {
    std::string text;
    Type type;
    std::optional<double> constant;  ///< of a literal, perhaps with a sign and casts
    bool has_effect = false;         ///< so that it must not be written twice
};

/// Writes each operation of a kernel: as it was or, if it is on emulated reals, as a call into kernels/common/soft.
class Operations {
public:
    explicit Operations(Emulated emulated) : emulated_(emulated) {}

    [[nodiscard]] bool is_emulated(const Type& type) const;
    /// The word for a number's type, or for the integers that hold it.
    [[nodiscard]] std::string name_of(const Type& type) const;

    [[nodiscard]] Value literal(const std::string& text) const;
    /// A macro that the driver defines, such as INFINITY. Nothing if its type is not known.
    [[nodiscard]] std::optional<Value> predefined(const std::string& name) const;

    /// The conversion that an assignment makes.
    Value converted(Value value, const Type& type);
    /// Something that is zero where the value is.
    Value condition(const Value& value);
    Value unary(const std::string& symbol, const Value& operand);
    Value binary(const std::string& symbol, const Value& left, const Value& right);
    Value assignment(const std::string& symbol, const Value& place, const Value& value);
    Value choice(const Value& test, const Value& first, const Value& second);
    /// A function of OpenCL's or of the compiler's.
    Value built_in(const std::string& name, std::vector<Value> arguments);

    /// The functions for vectors that the values so far call.
    [[nodiscard]] const std::string& vector_functions() const { return vector_functions_; }

private:
    [[nodiscard]] Value real_constant(double number, const Type& type) const;
    Value call(const std::string& function, const Type& result, const std::vector<Value>& arguments);
    Value operation(std::string_view name, const Type& type, const Type& result, std::vector<Value> arguments);
    Value converted_lanes(const Value& value, const Type& type);

    Emulated emulated_;
    std::string vector_functions_;
    std::set<std::string> defined_;
};

/// `name(arguments)`, of a type.
Value call_of(const std::string& name, const Type& type, const std::vector<Value>& arguments);

}  // namespace lockstep::runtime::emulation
