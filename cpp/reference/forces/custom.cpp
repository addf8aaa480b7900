#include "reference/forces/points.h"

namespace buoylab::reference {
namespace {

class CustomLaw final : public Law {
  public:
    CustomLaw(const Custom& custom, const Body& body)
        : custom_(custom), points_(custom.points, body), mass_(body.mass), inertia_(body.inertia),
          drag_rate_(body.drag_rate) {}

    [[nodiscard]] Load load(const Motion& motion, const Sea& sea, double time) const override {
        const std::span points = points_.with_depths(motion, sea, time);
        const std::vector<CallbackInputs> inputs = inputs_at(points, motion, sea, time);
        std::vector<CallbackOutputs> outputs(points.size());
        const Water& water = sea.water();
        custom_.law->evaluate(inputs, water, sea.is_calm(), outputs);

        Load load;
        for (std::size_t index = 0; index < points.size(); ++index) {
            const CallbackOutputs& output = outputs[index];
            const Vector3d arm = points[index].head<3>();
            const double displaced = std::max(output.lift, 0.0) / water.gravity; // kg
            load.volume += displaced / water.density;
            load.potential += output.potential;
            load.buoyancy += force_at(arm, output.lift * Vector3d::UnitZ());
            load.lift_times_height += output.lift * arm.z();
            load.drag +=
                force_at(arm, to_vector(output.drag) -
                                  drag_rate_ * displaced * to_vector(inputs[index].velocity));
            load.drag.tail<3>() += to_vector(output.torque);
            if (sea.is_calm()) {
                load.beyond_potential +=
                    force_at(arm, (output.lift - output.upright_lift) * Vector3d::UnitZ());
            }
        }
        return load;
    }

    [[nodiscard]] double reach() const override { return points_.reach() + custom_.size; }
    [[nodiscard]] bool has_potential() const override { return custom_.has_potential; }

  private:
    [[nodiscard]] std::vector<CallbackInputs> inputs_at(std::span<const Corner> points,
                                                        const Motion& motion, const Sea& sea,
                                                        double time) const {
        const Quaterniond turn(motion.world_from_body);
        std::vector<CallbackInputs> inputs(points.size());
        std::vector<Vector3d> places;
        for (std::size_t index = 0; index < points.size(); ++index) {
            CallbackInputs& input = inputs[index];
            places.emplace_back(motion.center + points[index].head<3>());
            input.index = static_cast<double>(index);
            input.depth = points[index].w();
            input.velocity = to_triple(slip_at(points[index].head<3>(), motion, sea));
            input.angular_velocity = to_triple(motion.angular_velocity);
            input.quaternion = {turn.w(), turn.x(), turn.y(), turn.z()};
            input.mass = mass_;
            input.inertia = inertia_;
            input.time = time;
            if (custom_.needs_normal) {
                input.normal = to_triple(surface_normal(places.back(), sea, time));
            }
        }
        if (custom_.needs_water_velocity) {
            const std::vector<Vector3d> velocities = sea.velocities(places, time);
            for (std::size_t index = 0; index < points.size(); ++index) {
                inputs[index].water_velocity = to_triple(velocities[index]);
            }
        }
        return inputs;
    }

    const Custom& custom_;
    BodyPoints points_;
    double mass_;
    std::array<Triple, 3> inertia_;
    double drag_rate_;
};

} // namespace

std::unique_ptr<Law> make_law(const Custom& custom, const Body& body) {
    return std::make_unique<CustomLaw>(custom, body);
}

} // namespace buoylab::reference
