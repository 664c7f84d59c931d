#pragma once
// Samples in OpenEXR, as "EXR Channels and Metadata" in Kalles Fraktaler's manual defines them. N + NF - IterationsBias
// is the continuous count, with NF in [0, 1), and N is all ones inside. DEX and DEY are the distance in pixels.
//
// Lockstep's file adds what exact recolouring needs. The channel Lockstep.F is the fraction that belongs to the true
// count, which may be any number. The attribute lockstepSamples has the format's version, the precision and the
// quantiles, and lockstepHalo the counts and fractions of one more column and one more row.

#include "io/output_file.hpp"
#include "mandelbrot/formats/location.hpp"

namespace lockstep::mandelbrot {

inline constexpr std::string_view exr_magic = "\x76\x2f\x31\x01";

/// Writes bands that have samples and distances. Each sample is one of the file's pixels.
BandSink exr_sink(io::OutputFile& file, const Fractal& fractal);

/// Writes whole samples with distances, and `ring_note` as the attribute lockstepRing.
void write_exr(io::OutputFile& file, const Rendered& rendered, const std::string& ring_note);
/// That attribute, or nothing. It reads only the header.
std::string exr_ring_note(std::string_view bytes);

/// Reads an EXR. The caller names the file in an error.
Location parse_exr(std::string_view bytes);

}  // namespace lockstep::mandelbrot
