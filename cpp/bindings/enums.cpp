// The enums and field offsets that Python shares with the core, so that it repeats no number.

#include <pybind11/native_enum.h>

#include <cstddef>
#include <initializer_list>
#include <utility>

#include "bindings/bindings.h"
#include "realtime/batch.h"

namespace buoylab::bindings {
namespace {

using namespace realtime;

// A custom law's inputs and outputs reach Python as rows of an array, with these columns.
enum class CallbackInput {
    index = offsetof(CallbackInputs, index) / sizeof(double),
    depth = offsetof(CallbackInputs, depth) / sizeof(double),
    velocity = offsetof(CallbackInputs, velocity) / sizeof(double),
    angular_velocity = offsetof(CallbackInputs, angular_velocity) / sizeof(double),
    quaternion = offsetof(CallbackInputs, quaternion) / sizeof(double),
    mass = offsetof(CallbackInputs, mass) / sizeof(double),
    inertia = offsetof(CallbackInputs, inertia) / sizeof(double),
    water_velocity = offsetof(CallbackInputs, water_velocity) / sizeof(double),
    normal = offsetof(CallbackInputs, normal) / sizeof(double),
    time = offsetof(CallbackInputs, time) / sizeof(double),
    dt = offsetof(CallbackInputs, dt) / sizeof(double),
    size = sizeof(CallbackInputs) / sizeof(double)
};

enum class CallbackOutput {
    lift = offsetof(CallbackOutputs, lift) / sizeof(double),
    drag = offsetof(CallbackOutputs, drag) / sizeof(double),
    torque = offsetof(CallbackOutputs, torque) / sizeof(double),
    potential = offsetof(CallbackOutputs, potential) / sizeof(double),
    upright_lift = offsetof(CallbackOutputs, upright_lift) / sizeof(double),
    size = sizeof(CallbackOutputs) / sizeof(double)
};

template <class Enum>
void bind_enum(py::module_& module, const char* name,
               std::initializer_list<std::pair<const char*, Enum>> members) {
    py::native_enum<Enum> bound(module, name, "enum.IntEnum");
    for (const auto& [member, value] : members) {
        bound.value(member, value);
    }
    bound.finalize();
}

} // namespace

void bind_enums(py::module_& module) {
    bind_enum<ReadbackMode>(module, "ReadbackMode",
                            {{"NONE", READBACK_NONE},
                             {"HEIGHT", READBACK_HEIGHT},
                             {"BUOYANCY", READBACK_BUOYANCY},
                             {"FORCE", READBACK_FORCE},
                             {"TEXTURE", READBACK_TEXTURE}});
    bind_enum<DampingForm>(
        module, "DampingForm",
        {{"LINEAR", DAMPING_LINEAR}, {"IMPLICIT", DAMPING_IMPLICIT}, {"POWER", DAMPING_POWER}});
    bind_enum<DampingOrder>(module, "DampingOrder",
                            {{"BEFORE_FORCES", DAMPING_BEFORE_FORCES},
                             {"AFTER_FORCES", DAMPING_AFTER_FORCES},
                             {"AFTER_MOVE", DAMPING_AFTER_MOVE}});
    bind_enum<Gyroscopic>(module, "Gyroscopic",
                          {{"NONE", GYROSCOPIC_NONE},
                           {"EXPLICIT", GYROSCOPIC_EXPLICIT},
                           {"IMPLICIT", GYROSCOPIC_IMPLICIT},
                           {"CONSERVING", GYROSCOPIC_CONSERVING}});
    bind_enum<Remedy>(module, "Remedy",
                      {{"NONE", REMEDY_NONE},
                       {"LOOKAHEAD", REMEDY_LOOKAHEAD},
                       {"EXTRAPOLATE", REMEDY_EXTRAPOLATE},
                       {"LINEARIZE", REMEDY_LINEARIZE},
                       {"PASSIVITY", REMEDY_PASSIVITY}});
    bind_enum<FrameTask>(module, "FrameTask",
                         {{"TRAJECTORY", TASK_TRAJECTORY},
                          {"GROWTH", TASK_GROWTH},
                          {"VOLUME", TASK_VOLUME},
                          {"SUMMARY", TASK_SUMMARY}});
    bind_enum<SummaryPart>(module, "SummaryPart",
                           {{"MOTION", SUMMARIZES_MOTION},
                            {"ERRORS", SUMMARIZES_ERRORS},
                            {"SETTLING", SUMMARIZES_SETTLING},
                            {"SWINGS", SUMMARIZES_SWINGS}});
    bind_enum<WaterQuantity>(module, "WaterQuantity",
                             {{"HEIGHT", QUANTITY_HEIGHT},
                              {"NORMAL", QUANTITY_NORMAL},
                              {"VELOCITY", QUANTITY_VELOCITY},
                              {"DISPLACEMENT", QUANTITY_DISPLACEMENT}});
    bind_enum<StateField>(module, "StateField",
                          {{"CENTER", STATE_CENTER},
                           {"QUATERNION", STATE_QUATERNION},
                           {"VELOCITY", STATE_VELOCITY},
                           {"ANGULAR_VELOCITY", STATE_ANGULAR_VELOCITY},
                           {"SIZE", STATE_SIZE}});
    bind_enum<RecordField>(module, "RecordField",
                           {{"VOLUME", RECORD_VOLUME},
                            {"ENERGY", RECORD_ENERGY},
                            {"WAVE_WORK", RECORD_WAVE_WORK},
                            {"DRAG_LOSS", RECORD_DRAG_LOSS},
                            {"THRUST_WORK", RECORD_THRUST_WORK},
                            {"RADIATED_ENERGY", RECORD_RADIATED_ENERGY},
                            {"SIZE", RECORD_SIZE}});
    bind_enum<StepField>(module, "StepField",
                         {{"DT", STEP_DT},
                          {"SHARE", STEP_SHARE},
                          {"STAGE", STEP_STAGE},
                          {"SENDS", STEP_SENDS},
                          {"HOLDS", STEP_HOLDS},
                          {"ENDS", STEP_ENDS},
                          {"LEAD", STEP_LEAD},
                          {"DAMPING_GAIN", STEP_DAMPING_GAIN},
                          {"FORCE_GAIN", STEP_FORCE_GAIN}});
    bind_enum<Stage>(module, "Stage",
                     {{"SEMI_IMPLICIT", STAGE_SEMI_IMPLICIT},
                      {"EXPLICIT", STAGE_EXPLICIT},
                      {"VERLET_1", STAGE_VERLET_1},
                      {"VERLET_2", STAGE_VERLET_2},
                      {"RK_1", STAGE_RK_1},
                      {"RK_2", STAGE_RK_2},
                      {"RK_3", STAGE_RK_3},
                      {"RK_4", STAGE_RK_4},
                      {"REQUEST", STAGE_REQUEST},
                      {"SCRIPT", STAGE_SCRIPT}});
    bind_enum<InputField>(
        module, "InputField",
        {{"AGE", INPUT_AGE}, {"EARLIER_AGE", INPUT_EARLIER_AGE}, {"GAIN", INPUT_GAIN}});
    bind_enum<Integrator>(module, "Integrator",
                          {{"SEMI_IMPLICIT", Integrator::semi_implicit},
                           {"EXPLICIT", Integrator::explicit_euler},
                           {"VERLET", Integrator::verlet},
                           {"RK4", Integrator::rk4}});
    bind_enum<Cloud::Action>(module, "CloudAction",
                             {{"AT_EACH_POINT", Cloud::Action::at_each_point},
                              {"AT_CENTER", Cloud::Action::at_center},
                              {"ALL_OR_NOTHING", Cloud::Action::all_or_nothing}});
    bind_enum<CallbackInput>(module, "CallbackInput",
                             {{"INDEX", CallbackInput::index},
                              {"DEPTH", CallbackInput::depth},
                              {"VELOCITY", CallbackInput::velocity},
                              {"ANGULAR_VELOCITY", CallbackInput::angular_velocity},
                              {"QUATERNION", CallbackInput::quaternion},
                              {"MASS", CallbackInput::mass},
                              {"INERTIA", CallbackInput::inertia},
                              {"WATER_VELOCITY", CallbackInput::water_velocity},
                              {"NORMAL", CallbackInput::normal},
                              {"TIME", CallbackInput::time},
                              {"DT", CallbackInput::dt},
                              {"SIZE", CallbackInput::size}});
    bind_enum<CallbackOutput>(module, "CallbackOutput",
                              {{"LIFT", CallbackOutput::lift},
                               {"DRAG", CallbackOutput::drag},
                               {"TORQUE", CallbackOutput::torque},
                               {"POTENTIAL", CallbackOutput::potential},
                               {"UPRIGHT_LIFT", CallbackOutput::upright_lift},
                               {"SIZE", CallbackOutput::size}});
}

} // namespace buoylab::bindings
