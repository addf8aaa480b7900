#include "reference/forces/points.h"
#include "reference/forces/solid.h"

namespace buoylab::reference {
namespace {

// The water columns over wet triangles, by the rule of the edges' middles.
class PrismSum {
  public:
    void add(const Corner& a, const Corner& b, const Corner& c) {
        const Corner ab = b - a;
        const Corner ac = c - a;
        const double area_from_below = ab.y() * ac.x() - ab.x() * ac.y();
        const Corner p = a + b;
        const Corner q = b + c;
        const Corner r = c + a;
        depths_ += area_from_below * (p.w() + r.w() + q.w());
        moments_ += area_from_below * (p.w() * p + q.w() * q + r.w() * r);
    }

    // Each area and each middle was doubled, and a middle has a third of the area. A column's own
    // center is half its depth above its foot.
    [[nodiscard]] Displaced total() const {
        return {depths_ / 12,
                Vector3d(moments_.x(), moments_.y(), moments_.z() + moments_.w() / 2) / 24};
    }

  private:
    double depths_ = 0;
    Corner moments_ = Corner::Zero();
};

class HullLaw final : public Law {
  public:
    HullLaw(const Hull& hull, const Body& body)
        : vertices_(hull.surface.vertices, body), faces_(hull.surface.faces), body_(body),
          matters_(hull.surface.vertices.size()) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const std::span corners = vertices_.under_ceiling(motion, sea);
        const auto is_wet = [&corners](const Face& face) {
            return corners[face[0]].w() > 0 || corners[face[1]].w() > 0 || corners[face[2]].w() > 0;
        };
        if (!sea.is_calm()) { // ask only about faces that reach below the highest crest
            std::ranges::fill(matters_, 0);
            for (const Face& face : faces_) {
                if (is_wet(face)) {
                    matters_[face[0]] = matters_[face[1]] = matters_[face[2]] = 1;
                }
            }
            vertices_.sample(motion, sea, time,
                             [&](std::size_t index) { return matters_[index] != 0; });
        }

        PrismSum prisms;
        for (const Face& face : faces_) {
            const Corner& a = corners[face[0]];
            const Corner& b = corners[face[1]];
            const Corner& c = corners[face[2]];
            if (a.w() > 0 && b.w() > 0 && c.w() > 0) {
                prisms.add(a, b, c);
            } else if (is_wet(face)) {
                for_wet_part({a, b, c}, [&](const auto&... part) { prisms.add(part...); });
            }
        }
        return load_on_solid(prisms.total(), body_, reach(), motion, sea);
    }

    [[nodiscard]] double reach() const override { return vertices_.reach(); }

  private:
    BodyPoints vertices_;
    const std::vector<Face>& faces_;
    Body body_;
    mutable std::vector<int> matters_; // for each vertex, whether its true depth is needed
};

} // namespace

std::unique_ptr<Law> make_law(const Hull& hull, const Body& body) {
    return std::make_unique<HullLaw>(hull, body);
}

} // namespace buoylab::reference
