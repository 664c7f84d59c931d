// The definitions of what lockstep.hpp declares. Nothing in lockstep::detail is public.

#include <bit>
#include <exception>

namespace lockstep::detail {

template <class Element>
constexpr Type type_of() {
    using T = std::remove_cvref_t<Element>;
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "an array holds bool, integers, float or double");
    if (std::is_same_v<T, bool>) return Type::boolean;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::float32 : Type::float64;
    const Type narrowest = std::is_signed_v<T> ? Type::int8 : Type::uint8;
    return static_cast<Type>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

/// The C++ enumerations have the values of the C ones.
template <class Enumeration>
std::uint32_t code_of(Enumeration value) {
    return static_cast<std::uint32_t>(value);
}

template <class Struct>
Struct blank() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

inline void check(lockstep_status status) {
    if (status == LOCKSTEP_OK) return;
    const lockstep_diagnostic& parts = *lockstep_last_diagnostic();
    throw_error(lockstep_last_error(), {static_cast<ErrorKind>(parts.kind), parts.setting, parts.place, parts.cause,
                                        parts.remedy, parts.formula_line});
}

inline std::vector<std::string> last_warnings() {
    std::vector<std::string> warnings;
    while (const char* warning = lockstep_last_warning(warnings.size())) warnings.emplace_back(warning);
    return warnings;
}

/// One call of a job. It carries an exception from the progress callback round the C interface.
template <class Result>
class JobCall {
public:
    explicit JobCall(const Options& given) : progress_(given.progress) {
        if (progress_) options.progress = relay;
        if (given.verify) options.flags = LOCKSTEP_VERIFY;
        options.context = this;
    }
    JobCall(const JobCall&) = delete;
    JobCall& operator=(const JobCall&) = delete;

    void throw_if_failed(lockstep_status status) const {
        if (thrown_) std::rethrow_exception(thrown_);
        check(status);
    }

    [[nodiscard]] Report finish(lockstep_status status) const {
        throw_if_failed(status);
        return {result.compute_seconds, result.verified_share, last_warnings()};
    }

    lockstep_options options = blank<lockstep_options>();
    Result result = blank<Result>();

private:
    static std::int32_t relay(double done, void* context) {
        auto& call = *static_cast<JobCall*>(context);
        try {
            return !call.thrown_ && call.progress_(done) ? 1 : 0;
        } catch (...) {
            call.thrown_ = std::current_exception();
            return 0;
        }
    }

    const ProgressCallback& progress_;
    std::exception_ptr thrown_;
};

inline std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    return pointers;
}

/// A request as the C interface takes it. The request must outlive it.
struct Integral {
    explicit Integral(const IntegrateRequest& request)
        : variables(pointers_to(request.variables)), correlations(pointers_to(request.correlations)) {
        plain.formula = request.formula.c_str();
        plain.variables = variables.data();
        plain.variable_count = variables.size();
        plain.correlations = correlations.data();
        plain.correlation_count = correlations.size();
        plain.method = code_of(request.method);
        plain.precision = code_of(request.precision);
        plain.seed = request.seed;
        plain.samples = request.samples;
        plain.relative_tolerance = request.relative_tolerance;
        plain.absolute_tolerance = request.absolute_tolerance;
        plain.max_seconds = request.max_seconds;
        plain.probabilities = request.probabilities.data();
        plain.probability_count = request.probabilities.size();
    }
    Integral(const Integral&) = delete;
    Integral& operator=(const Integral&) = delete;

    std::vector<const char*> variables, correlations;
    lockstep_integrate_request plain = blank<lockstep_integrate_request>();
};

/// Collects a study's samples, and carries a failure to do so round the C interface.
struct SampleStore {
    static void take(const double* values, std::size_t count, std::size_t outputs, std::uint64_t total, void* context) {
        auto& store = *static_cast<SampleStore*>(context);
        try {
            if (store.thrown) return;
            store.samples.reserve(static_cast<std::size_t>(total) * outputs);
            store.samples.insert(store.samples.end(), values, values + count * outputs);
        } catch (...) {
            store.thrown = std::current_exception();
        }
    }

    std::vector<double> samples;
    std::exception_ptr thrown;
};

inline StudyOutput output_of(const lockstep_study_entry& entry, const lockstep_study_result& sizes,
                             std::size_t quantiles) {
    StudyOutput output{entry.name,
                       entry.estimate,
                       entry.standard_error,
                       std::to_array(entry.interval),
                       entry.samples,
                       entry.sd,
                       entry.sd_error,
                       {entry.quantiles, entry.quantiles + quantiles},
                       {entry.correlation, entry.correlation + (sizes.outputs > 1 ? sizes.outputs : 0)},
                       std::to_array(entry.coverage_interval),
                       std::to_array(entry.shortest_interval),
                       std::to_array(entry.coverage_errors),
                       std::to_array(entry.shortest_errors),
                       {}};
    for (std::size_t i = 0; i < sizes.groups; ++i)
        output.budget.push_back({entry.inputs[i], entry.first_order[i], entry.first_order_errors[i], entry.total[i],
                                 entry.total_errors[i]});
    return output;
}

/// `settings` points to the request's.
inline lockstep_mandelbrot_request plain_request(const MandelbrotRequest& request,
                                                 const std::vector<const char*>& settings) {
    const auto contents = [](const std::string& file) { return file.empty() ? nullptr : file.data(); };
    return {sizeof(lockstep_mandelbrot_request),
            request.width,
            request.height,
            request.iterations,
            request.center_re.c_str(),
            request.center_im.c_str(),
            request.zoom.c_str(),
            contents(request.location),
            request.location.size(),
            contents(request.palette_file),
            request.palette_file.size(),
            settings.data(),
            settings.size()};
}

template <class Function, class... Destination>
MandelbrotResult render(Function function, lockstep_device* device, const MandelbrotRequest& request,
                        const Options& options, Destination... destination) {
    const std::vector settings = pointers_to(request.settings);
    const lockstep_mandelbrot_request plain = plain_request(request, settings);
    JobCall<lockstep_mandelbrot_result> call(options);
    return {call.finish(function(device, &plain, &call.options, destination..., &call.result)),
            call.result.total_iterations, call.result.inside, call.result.iterations,
            static_cast<Precision>(call.result.precision)};
}

/// The C interface takes a buffer that is too large, and refuses one that is too small or has no type.
inline void check_no_surplus(const Input& input) {
    constexpr std::array<std::size_t, 13> element_bytes{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8};
    if (input.type == Type::automatic || code_of(input.type) >= element_bytes.size()) return;
    std::size_t bytes = element_bytes[code_of(input.type)];
    for (const std::size_t side : input.shape) bytes *= side;
    if (input.bytes.size() > bytes) {
        throw InputError("the input " + input.name + " has " + std::to_string(input.bytes.size()) +
                         " bytes, and its shape covers only " + std::to_string(bytes));
    }
}

/// The C form of a MapRequest or a StencilRequest, with the list of inputs that it points to.
template <class Plain>
class ArrayCall {
public:
    template <class Request>
    ArrayCall(const Request& request, Type type) {
        for (const Input& input : request.inputs) {
            check_no_surplus(input);
            inputs_.push_back({sizeof(lockstep_input), input.name.c_str(), input.bytes.data(), input.bytes.size(),
                               input.shape.data(), static_cast<std::uint32_t>(input.shape.size()),
                               code_of(input.type)});
        }
        plain_.formula = request.formula.c_str();
        plain_.inputs = inputs_.data();
        plain_.input_count = inputs_.size();
        plain_.type = code_of(type);
        plain_.precision = code_of(request.precision);
        add_own_fields(request);
    }
    ArrayCall(const ArrayCall&) = delete;
    ArrayCall& operator=(const ArrayCall&) = delete;

    template <class Function>
    ArrayResult run(Function function, lockstep_device* device, Output output, const Options& options) const {
        JobCall<lockstep_array_result> call(options);
        return {call.finish(
            function(device, &plain_, &call.options, output.bytes.data(), output.bytes.size(), &call.result))};
    }

    template <class Function>
    Layout layout(Function function) const {
        auto found = blank<lockstep_layout>();
        check(function(&plain_, &found));
        return {static_cast<Type>(found.type), {found.shape, found.shape + found.rank}, found.bytes};
    }

private:
    void add_own_fields(const MapRequest& request) {
        plain_.reduce = request.reduce.c_str();
        plain_.scan = request.scan.c_str();
        plain_.has_axis = request.axis.has_value();
        plain_.axis = request.axis.value_or(0);
        plain_.associative = request.associative ? 1 : 0;
    }
    void add_own_fields(const StencilRequest& request) {
        if (request.steps == 0) throw InputError("a stencil takes at least one step");  // in C, 0 is the default
        plain_.value = request.value;
        plain_.border = code_of(request.border);
        plain_.steps = request.steps;
    }

    std::vector<lockstep_input> inputs_;
    Plain plain_ = blank<Plain>();
};

}  // namespace lockstep::detail

namespace lockstep {

inline std::string_view version() {
    return lockstep_version();
}

inline std::vector<DeviceInfo> devices() {
    std::size_t count = 0;
    detail::check(lockstep_device_count(&count));
    std::vector<DeviceInfo> all;
    for (std::size_t index = 0; index < count; ++index) {
        auto info = detail::blank<lockstep_device_info>();
        detail::check(lockstep_device_describe(index, &info));
        all.push_back({index, info.name, info.vendor, info.platform, info.driver, static_cast<DeviceType>(info.type),
                       info.compute_units, info.global_memory_bytes, info.fp64 != 0, info.usable != 0});
    }
    return all;
}

inline Pattern::Pattern(lockstep_pattern* owned)
    : handle_(owned, lockstep_pattern_free), info_(detail::blank<lockstep_pattern_info>()) {
    detail::check(lockstep_pattern_describe(owned, &info_));
}

namespace detail {

inline std::vector<const char*> ended_with_null(const std::vector<std::string>& texts) {
    std::vector<const char*> list(texts.size() + 1);
    for (std::size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
    return list;
}

/// Owns the list that a call makes.
class ObjectList {
public:
    ObjectList() = default;
    ~ObjectList() { lockstep_objects_free(handle); }
    ObjectList(const ObjectList&) = delete;
    ObjectList& operator=(const ObjectList&) = delete;

    [[nodiscard]] std::vector<ObjectCount> counts() const {
        std::vector<ObjectCount> all;
        for (std::size_t index = 0; index < lockstep_objects_count(handle); ++index) {
            auto info = blank<lockstep_object_info>();
            check(lockstep_objects_describe(handle, index, &info));
            all.push_back({info.apgcode, info.count, info.first_soup});
        }
        return all;
    }

    lockstep_objects* handle = nullptr;
};

}  // namespace detail

inline Pattern Pattern::parse(std::string_view contents, const std::string& rule,
                              const std::vector<std::string>& rule_folders) {
    lockstep_pattern* made = nullptr;
    detail::check(lockstep_pattern_parse(contents.data(), contents.size(), rule.c_str(),
                                         detail::ended_with_null(rule_folders).data(), &made));
    std::vector<std::string> warnings = detail::last_warnings();
    Pattern pattern(made);
    pattern.warnings_ = std::move(warnings);
    return pattern;
}

inline Pattern Pattern::from_cells(std::span<const std::uint8_t> cells, std::uint64_t width, std::uint64_t height,
                                   const std::string& rule, const std::vector<std::string>& rule_folders) {
    lockstep_pattern* made = nullptr;
    detail::check(lockstep_pattern_from_cells(cells.data(), cells.size(), width, height, rule.c_str(),
                                              detail::ended_with_null(rule_folders).data(), &made));
    Pattern pattern(made);
    if (cells.size() != width * height) {
        throw InputError("cells has " + std::to_string(cells.size()) + " states, and the width and height cover only " +
                         std::to_string(width * height));
    }
    return pattern;
}

inline Pattern Pattern::from_hash_soup(const std::string& text, const std::string& symmetry, const std::string& rule) {
    lockstep_pattern* made = nullptr;
    detail::check(lockstep_pattern_from_hash_soup(text.c_str(), symmetry.c_str(), rule.c_str(), &made));
    return Pattern(made);
}

inline Analysis Pattern::analyze(std::uint64_t generations, const Options& options) const {
    detail::JobCall<lockstep_analysis> call(options);
    detail::ObjectList list;
    const lockstep_analysis& result = call.result;
    return {
        call.finish(lockstep_pattern_analyze(handle_.get(), generations, &call.options, &list.handle, &call.result)),
        static_cast<PatternKind>(result.kind),
        result.generation,
        result.lifespan,
        result.period,
        result.dx,
        result.dy,
        list.counts(),
        result.growth,
        result.heat,
        result.volatility};
}

inline void Pattern::cells(const Rectangle& rectangle, std::span<std::uint8_t> states) const {
    detail::check(lockstep_pattern_cells(handle_.get(), rectangle.x, rectangle.y, rectangle.width, rectangle.height,
                                         states.data(), states.size()));
}

inline void Pattern::save(const std::string& path) const {
    detail::check(lockstep_pattern_save(handle_.get(), path.c_str()));
}

inline Layout map_layout(const MapRequest& request, Type type) {
    return detail::ArrayCall<lockstep_map_request>(request, type).layout(lockstep_map_layout);
}

inline Layout stencil_layout(const StencilRequest& request, Type type) {
    return detail::ArrayCall<lockstep_stencil_request>(request, type).layout(lockstep_stencil_layout);
}

inline Device::Device(const std::string& spec) {
    lockstep_device* opened = nullptr;
    detail::check(lockstep_device_open(spec.c_str(), &opened));
    handle_.reset(opened);
    warnings_ = detail::last_warnings();
}

inline Outcome Device::run(const JobRequest& request, const Options& options) {
    const std::vector settings = detail::pointers_to(request.settings), outputs = detail::pointers_to(request.outputs);
    const lockstep_job_request plain{sizeof plain,         request.job.c_str(),  settings.data(), settings.size(),
                                     request.input.data(), request.input.size(), outputs.data(),  outputs.size()};
    detail::JobCall<lockstep_array_result> call(options);
    lockstep_outcome* made = nullptr;
    const lockstep_status status = lockstep_run(handle_.get(), &plain, &call.options, &made);
    const std::unique_ptr<lockstep_outcome, void (*)(lockstep_outcome*)> owner(made, lockstep_outcome_free);
    call.throw_if_failed(status);
    Outcome outcome{lockstep_outcome_json(made), {}};
    for (std::size_t bytes = 0; const void* data = lockstep_outcome_output(made, outcome.outputs.size(), &bytes);)
        outcome.outputs.emplace_back(static_cast<const char*>(data), bytes);
    return outcome;
}

inline MandelbrotResult Device::mandelbrot_counts(const MandelbrotRequest& request, std::span<std::uint32_t> counts,
                                                  const Options& options) {
    return detail::render(lockstep_mandelbrot_counts, handle_.get(), request, options, counts.data(), counts.size());
}

inline MandelbrotResult Device::mandelbrot_picture(const MandelbrotRequest& request, std::span<std::uint8_t> rgba,
                                                   const Options& options) {
    return detail::render(lockstep_mandelbrot_picture, handle_.get(), request, options, rgba.data(), rgba.size());
}

inline MandelbrotResult Device::mandelbrot_save(const MandelbrotRequest& request, const std::string& path,
                                                const Options& options) {
    return detail::render(lockstep_mandelbrot_save, handle_.get(), request, options, path.c_str());
}

inline Minibrot locate(const MandelbrotRequest& view, std::uint32_t period, double depth, const Options& options) {
    const std::vector settings = detail::pointers_to(view.settings);
    const lockstep_mandelbrot_request plain = detail::plain_request(view, settings);
    detail::JobCall<lockstep_minibrot> call(options);
    call.throw_if_failed(lockstep_locate(&plain, period, depth, &call.options, &call.result));
    const lockstep_minibrot& found = call.result;
    return {found.period, found.center_re, found.center_im,        found.size,
            found.zoom,   found.location,  detail::last_warnings()};
}

inline LifeResult Device::life(const LifeRequest& request, const Options& options) {
    auto plain = detail::blank<lockstep_life_request>();
    plain.start = request.start.handle_.get();
    plain.generations = request.generations;
    plain.algorithm = detail::code_of(request.algorithm);
    plain.memory_bytes = request.memory_bytes;
    detail::JobCall<lockstep_life_result> call(options);
    lockstep_pattern* end = nullptr;
    return {call.finish(lockstep_life(handle_.get(), &plain, &call.options, &end, &call.result)), Pattern(end)};
}

inline CensusResult Device::census(const CensusRequest& request, const Options& options) {
    auto plain = detail::blank<lockstep_census_request>();
    plain.soups = request.soups;
    plain.seed = request.seed.c_str();
    plain.first = request.first;
    plain.rule = request.rule.c_str();
    plain.symmetry = request.symmetry.c_str();
    detail::JobCall<lockstep_census_result> call(options);
    detail::ObjectList list;
    const lockstep_census_result& result = call.result;
    return {call.finish(lockstep_census(handle_.get(), &plain, &call.options, &list.handle, &call.result)),
            result.objects,
            list.counts(),
            {result.unresolved, result.unresolved + result.unresolved_count}};
}

inline PiResult Device::pi(const PiRequest& request, const Options& options) {
    auto plain = detail::blank<lockstep_pi_request>();
    plain.samples = request.samples;
    plain.seed = request.seed;
    plain.rng = detail::code_of(request.rng);
    plain.streams = request.streams;
    detail::JobCall<lockstep_pi_result> call(options);
    const lockstep_pi_result& result = call.result;
    return {call.finish(lockstep_pi(handle_.get(), &plain, &call.options, &call.result)),
            result.estimate,
            result.standard_error,
            std::to_array(result.interval),
            result.samples,
            result.hits};
}

inline IntegrateResult Device::integrate(const IntegrateRequest& request, const Options& options) {
    const detail::Integral integral(request);
    std::vector<double> quantiles(request.probabilities.size());
    detail::JobCall<lockstep_integrate_result> call(options);
    const lockstep_integrate_result& result = call.result;
    return {call.finish(lockstep_integrate(handle_.get(), &integral.plain, &call.options, quantiles.data(),
                                           quantiles.size(), &call.result)),
            result.estimate,
            result.standard_error,
            std::to_array(result.interval),
            result.samples,
            result.sd,
            std::move(quantiles)};
}

inline StudyResult Device::study(const StudyRequest& request, const Options& options) {
    const detail::Integral integral(request.integral);
    const std::vector sweeps = detail::pointers_to(request.sweeps);
    detail::SampleStore store;
    auto plain = detail::blank<lockstep_study_request>();
    plain.integral = &integral.plain;
    plain.model = request.model.empty() ? nullptr : request.model.c_str();
    plain.model_path = request.model_path.c_str();
    plain.sweeps = sweeps.data();
    plain.sweep_count = sweeps.size();
    plain.coverage = request.coverage;
    plain.digits = request.digits;
    plain.budget = request.budget ? 1 : 0;
    plain.budget_tolerance = request.budget_tolerance;
    plain.sink = request.keep_samples ? detail::SampleStore::take : nullptr;
    plain.sink_context = &store;
    detail::JobCall<lockstep_study_result> call(options);
    lockstep_study* made = nullptr;
    const lockstep_status status = lockstep_study_run(handle_.get(), &plain, &call.options, &made, &call.result);
    const std::unique_ptr<lockstep_study, void (*)(lockstep_study*)> owner(made, lockstep_study_free);
    if (store.thrown) std::rethrow_exception(store.thrown);
    StudyResult result{call.finish(status), std::vector<StudyRow>(call.result.rows), std::move(store.samples)};
    for (std::size_t row = 0; row < call.result.rows; ++row) {
        for (std::size_t output = 0; output < call.result.outputs; ++output) {
            auto entry = detail::blank<lockstep_study_entry>();
            detail::check(lockstep_study_describe(made, row, output, &entry));
            result.rows[row].constants.assign(entry.constants, entry.constants + call.result.swept);
            result.rows[row].outputs.push_back(
                detail::output_of(entry, call.result, request.integral.probabilities.size()));
        }
    }
    return result;
}

inline ArrayResult Device::map(const MapRequest& request, Output output, const Options& options) {
    return detail::ArrayCall<lockstep_map_request>(request, output.type)
        .run(lockstep_map, handle_.get(), output, options);
}

inline ArrayResult Device::stencil(const StencilRequest& request, Output output, const Options& options) {
    return detail::ArrayCall<lockstep_stencil_request>(request, output.type)
        .run(lockstep_stencil, handle_.get(), output, options);
}

}  // namespace lockstep
