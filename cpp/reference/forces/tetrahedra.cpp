#include "reference/forces/points.h"
#include "reference/forces/solid.h"

namespace buoylab::reference {
namespace {

// Cones over the wet parts of the four faces. Their apex is on the cut, which so adds nothing.
void add_wet_part(const std::array<Corner, 4>& cell, Displaced& sum) {
    const auto [highest, deepest] =
        std::ranges::minmax_element(cell, {}, [](const Corner& at) { return at.w(); });
    if (deepest->w() <= 0) {
        return;
    }
    const Vector3d apex =
        (highest->w() > 0 ? *highest : waterline_between(*deepest, *highest)).head<3>();
    const auto add_cone = [&](const Corner& a, const Corner& b, const Corner& c) {
        const double volume =
            (a.head<3>() - apex).dot((b - a).head<3>().cross((c - a).head<3>())) / 6;
        sum.volume += volume;
        sum.moment += volume * (apex + (a + b + c).head<3>()) / 4;
    };
    for (const auto& [a, b, c] : {Face{1, 2, 3}, Face{0, 3, 2}, Face{0, 1, 3}, Face{0, 2, 1}}) {
        for_wet_part({cell[a], cell[b], cell[c]}, add_cone);
    }
}

class TetrahedraLaw final : public Law {
  public:
    TetrahedraLaw(const Tetrahedra& tetrahedra, const Body& body)
        : vertices_(tetrahedra.vertices, body), cells_(tetrahedra.cells), body_(body) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const std::span corners = vertices_.with_depths(motion, sea, time);
        Displaced displaced;
        for (const auto& [a, b, c, d] : cells_) {
            add_wet_part({corners[a], corners[b], corners[c], corners[d]}, displaced);
        }
        return load_on_solid(displaced, body_, reach(), motion, sea);
    }

    [[nodiscard]] double reach() const override { return vertices_.reach(); }

  private:
    BodyPoints vertices_;
    const std::vector<std::array<int, 4>>& cells_;
    Body body_;
};

} // namespace

std::unique_ptr<Law> make_law(const Tetrahedra& tetrahedra, const Body& body) {
    return std::make_unique<TetrahedraLaw>(tetrahedra, body);
}

} // namespace buoylab::reference
