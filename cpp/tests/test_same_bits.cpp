// Every instruction set gives the same bits. `./run test-arm` compares the printed digests too.

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "realtime/instruction_sets.h"
#include "tests/batches.h"

namespace buoylab::tests {
namespace {

// This is the FNV-1a hash, taken a number at a time.
std::uint64_t digest_of(const std::vector<double>& values) {
    std::uint64_t digest = 0xCBF29CE484222325;
    for (const double value : values) {
        digest = (digest ^ std::bit_cast<std::uint64_t>(value)) * 0x100000001B3;
        digest ^= digest >> 32U;
    }
    return digest;
}

std::map<std::string, Buoyancy> laws() {
    const Surface octahedron{
        {{2, 0, 0}, {-2, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 0.5}, {0, 0, -0.5}},
        {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
    const std::vector<Triple>& points = octahedron.vertices;
    const double volume = 4.0 / 3; // m³
    Triangles triangles;
    triangles.surface = octahedron;
    triangles.area = 9.2;
    triangles.length = 4;
    triangles.viscosity = 1e-6;
    triangles.friction = 1;
    triangles.pressure = triangles.suction = {300, 100, 0.5};
    return {{"hull", {Hull{octahedron}}},
            {"pontoons", {Pontoons{points, std::vector(points.size(), 0.4)}}},
            {"cloud", {Cloud{points, volume, 0.3}}},
            {"tetrahedra",
             {Tetrahedra{points, {{0, 2, 5, 4}, {2, 1, 5, 4}, {1, 3, 5, 4}, {3, 0, 5, 4}}}}},
            {"probes", {Probes{points, std::vector(points.size(), 0.7), 1e5, {1, 1, 2}, 0, 2.3}}},
            {"plane", {Plane{octahedron, volume, {4, 2, 1}}}},
            {"triangles", {triangles}}};
}

TEST_CASE("each law has the same bits in every instruction set") {
    Water water;
    water.waves = {{0.3, 14, 0.2, 0.5, 0.6, 2.1}, {0.1, 5, 0.9, 2, 0.4, 3.5}};
    Run run = body_of(600, {200, 700, 800});
    run.body.drag_rate = 2;
    run.start.center = {1, -2, 0.2};
    run.start.quaternion = {0.8, 0, 0, 0.6};
    const Schedule schedule = even_schedule(late_loop(READBACK_HEIGHT), 60, 180);
    for (const auto& law : laws()) {
        CAPTURE(law.first);
        const BatchDef batch = batch_of(law.second, run, schedule, {0, 1, 2, 3, 4});
        for (const Precision precision : {Precision::float32, Precision::float64}) {
            const Trajectories scalar(water, batch, precision, "scalar");
            REQUIRE(std::abs(scalar.at(2, 4, 179)) < 1); // It floats, so the digest is not of NaN.
            const std::uint64_t digest = digest_of(scalar.values());
            for (const InstructionSet& set : instruction_sets()) {
                CAPTURE(set.name);
                CHECK(digest_of(Trajectories(water, batch, precision, set.name).values()) ==
                      digest);
            }
            MESSAGE("digest of ", law.first, ": ", digest);
        }
    }
}

#ifdef __aarch64__
TEST_CASE("Arm has vector lanes") { CHECK(instruction_sets().back().float32->lanes == 4); }
#endif

} // namespace
} // namespace buoylab::tests
