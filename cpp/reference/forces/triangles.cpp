#include <Eigen/LU>

#include <cmath>
#include <stdexcept>

#include "reference/forces/points.h"
#include "reference/forces/radiation.h"
#include "reference/forces/solid.h"

namespace buoylab::reference {
namespace {

constexpr double fading_angle = 1e-3; // rad; see docs/guides/model_your_forces.md for these two
constexpr double least_reynolds = 1e4;
constexpr double instant = 1e-5; // s, of the central difference in time
constexpr int max_slam_passes = 200;
constexpr double settled_slam = 1e-12; // of the weight

// One face. Positions are from the center of mass, in world axes.
struct Wetting {
    Vector3d normal = Vector3d::Zero();
    Vector3d middle = Vector3d::Zero();     // m, of the whole face
    Vector3d wet_middle = Vector3d::Zero(); // m
    double wet_area = 0;                    // m²
    double wet_share = 0;
};

struct Wettings {
    std::vector<Wetting> faces;
    Displaced displaced;
    Vector6d sideways = Vector6d::Zero(); // per unit of ρ g
};

// A face that advances through the water.
struct Impact {
    Vector6d full;   // the slamming at its largest
    Vector3d middle; // m
    double wet_share;
    Vector3d coasting; // m/s²: d(wet share × velocity)/dt, were the body not to accelerate
};

Vector3d area_of(const Corner& a, const Corner& b, const Corner& c) {
    return (b - a).head<3>().cross((c - a).head<3>()) / 2;
}

double pressure_of(const FaceDrag& drag, double speed, double cosine) {
    const double falloff = cosine < fading_angle ? cosine * std::pow(fading_angle, drag.falloff - 1)
                                                 : std::pow(cosine, drag.falloff);
    return (drag.linear * speed + drag.quadratic * speed * speed) * falloff;
}

Motion coasted(Motion motion, double time) {
    const Vector3d turn = motion.angular_velocity * time;
    motion.center += motion.velocity * time;
    motion.world_from_body =
        Eigen::AngleAxisd(turn.norm(), turn.normalized()) * motion.world_from_body;
    return motion;
}

class TriangleLaw final : public Law {
  public:
    TriangleLaw(const Triangles& law, const Body& body)
        : law_(law), vertices_(law.surface.vertices, body), body_(body) {
        if (law.slam_acceleration == 0) {
            return;
        }
        if (Radiator::is_needed(body)) {
            throw std::invalid_argument(
                "the reference cannot join slamming with radiation; leave out one of them");
        }
        if (body.damping != BodyDamping{} || !body.thrusters.empty()) {
            Body undragged = body;
            undragged.drag_rate = 0;
            plain_hull_.law = Hull{law.surface};
            own_forces_ = make_law(plain_hull_, undragged);
        }
    }

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const Water& water = sea.water();
        const Wettings wet = wettings(motion, sea, time);
        Load load = load_on_solid(wet.displaced, body_, reach(), motion, sea);
        if (law_.sideways) {
            load.buoyancy += water.density * water.gravity * wet.sideways;
        }
        const double reynolds =
            slip_at(Vector3d::Zero(), motion, sea).norm() * law_.length / law_.viscosity;
        const double coefficient =
            law_.friction * 0.075 /
            std::pow(std::log10(std::max(reynolds, least_reynolds) / 100), 2);
        for (const Wetting& face : wet.faces) {
            if (face.wet_area > 0) {
                const Vector3d slip = slip_at(face.wet_middle, motion, sea);
                load.drag +=
                    force_at(face.wet_middle, face.wet_area * stress(face.normal, slip,
                                                                     water.density * coefficient));
            }
        }
        if (law_.slam_acceleration > 0) {
            Vector6d others = load.buoyancy + load.drag;
            if (own_forces_) {
                const Load own = own_forces_->load(motion, sea, time);
                others += own.drag + own.thrust;
            }
            load.drag += slamming(impacts(wet, motion, sea, time), others, motion, water.gravity);
        }
        return load;
    }

    [[nodiscard]] double reach() const override { return vertices_.reach(); }

  private:
    // The pressure is integrated over each piece of a face by its edges' middles.
    [[nodiscard]] Wettings wettings(const Motion& motion, const Sea& sea, double time) const {
        const std::span corners = vertices_.with_depths(motion, sea, time);
        Wettings all;
        all.faces.reserve(law_.surface.faces.size());
        for (const auto& [first, second, third] : law_.surface.faces) {
            Wetting& face = all.faces.emplace_back();
            const auto add_piece = [&](const Corner& a, const Corner& b, const Corner& c) {
                const Vector3d area = area_of(a, b, c);
                face.wet_area += area.norm();
                face.wet_middle += area.norm() * (a + b + c).head<3>() / 3;
                for (const Corner& at : edge_middles(a, b, c)) {
                    const Vector3d push = -at.w() * area / 3;
                    all.displaced.volume += push.z();
                    all.displaced.moment +=
                        push.z() * (at.head<3>() + at.w() / 2 * Vector3d::UnitZ());
                    all.sideways += force_at(at.head<3>(), {push.x(), push.y(), 0});
                }
            };
            const std::array whole{corners[first], corners[second], corners[third]};
            for_wet_part(whole, add_piece);
            const Vector3d area = area_of(whole[0], whole[1], whole[2]);
            face.middle = (whole[0] + whole[1] + whole[2]).head<3>() / 3;
            if (face.wet_area > 0 && area.norm() > 0) {
                face.normal = area.normalized();
                face.wet_middle /= face.wet_area;
                face.wet_share = face.wet_area / area.norm();
            } else {
                face.wet_area = 0;
            }
        }
        return all;
    }

    // Friction and pressure drag (Pa). `friction` is ρ C_F.
    [[nodiscard]] Vector3d stress(const Vector3d& normal, const Vector3d& slip,
                                  double friction) const {
        const double speed = slip.norm();
        const Vector3d heading = slip.normalized(); // zero at rest
        const double cosine = heading.dot(normal);
        const Vector3d tangent = normal.cross(heading.cross(normal));
        const double pressure = cosine > 0 ? pressure_of(law_.pressure, speed, cosine)
                                           : -pressure_of(law_.suction, speed, -cosine);
        return -pressure * normal -
               friction / 2 * speed * speed * tangent / std::max(tangent.norm(), fading_angle);
    }

    [[nodiscard]] std::vector<Impact> impacts(const Wettings& wet, const Motion& motion,
                                              const Sea& sea, double time) const {
        std::vector<Vector3d> rates(wet.faces.size(), Vector3d::Zero());
        for (const double shift : {-instant, instant}) {
            const Motion moved = coasted(motion, shift);
            const Wettings then = wettings(moved, sea, time + shift);
            for (std::size_t index = 0; index < rates.size(); ++index) {
                const Wetting& face = then.faces[index];
                rates[index] += face.wet_share * slip_at(face.middle, moved, sea) / (2 * shift);
            }
        }
        std::vector<Impact> found;
        for (std::size_t index = 0; index < rates.size(); ++index) {
            const Wetting& face = wet.faces[index];
            const Vector3d slip = slip_at(face.wet_middle, motion, sea);
            const double cosine = slip.normalized().dot(face.normal);
            if (cosine > 0) {
                const Vector3d stop = -2 * body_.mass * face.wet_area / law_.area * slip;
                found.push_back({force_at(face.wet_middle, cosine * stop), face.middle,
                                 face.wet_share, rates[index]});
            }
        }
        return found;
    }

    // As the time step shrinks, the change since the last one becomes a derivative. That holds the
    // body's acceleration, which slamming changes in turn. Each pass takes the acceleration from
    // the pass before, as each of a game's steps does; where they alternate, their mean acts.
    [[nodiscard]] Vector6d slamming(const std::vector<Impact>& impacts, const Vector6d& others,
                                    const Motion& motion, double gravity) const {
        const Matrix3d& turn = motion.world_from_body;
        const Matrix3d inertia = turn * inertia_of(body_) * turn.transpose();
        const Matrix3d inverse = inertia.inverse();
        const Vector3d gyroscopic =
            motion.angular_velocity.cross(inertia * motion.angular_velocity);
        Vector6d latest = Vector6d::Zero();
        Vector6d earlier = Vector6d::Zero();
        for (int pass = 0; pass < max_slam_passes; ++pass) {
            const Vector6d total = others + latest;
            const Vector3d linear = total.head<3>() / body_.mass - gravity * Vector3d::UnitZ();
            const Vector3d angular = inverse * (total.tail<3>() - gyroscopic);
            Vector6d next = Vector6d::Zero();
            for (const Impact& impact : impacts) {
                const Vector3d rate =
                    impact.coasting + impact.wet_share * (linear + angular.cross(impact.middle));
                next += impact.full * std::pow(std::min(rate.norm() / law_.slam_acceleration, 1.0),
                                               law_.slam_power);
            }
            const bool repeats = (next - earlier).norm() <= settled_slam * body_.mass * gravity;
            earlier = latest;
            latest = next;
            if (repeats) {
                break;
            }
        }
        return (latest + earlier) / 2;
    }

    const Triangles& law_;
    BodyPoints vertices_;
    Body body_;
    Buoyancy plain_hull_;             // that own_forces_ refers to
    std::unique_ptr<Law> own_forces_; // for its damping and thrust, which slamming feels
};

} // namespace

std::unique_ptr<Law> make_law(const Triangles& triangles, const Body& body) {
    return std::make_unique<TriangleLaw>(triangles, body);
}

} // namespace buoylab::reference
