// A batch's model, a rigid body's state, and wrenches.

// On a GPU, the work-items of one work-group may share a large body (opencl/partition.cl). Each has
// some of its points and cells, and theirs alternate in the buffers.
#ifndef PARTITIONED
#define GROUP_SIZE 1
#define OWN(index) (index)
#endif

// The read-only data of a batch.
typedef struct {
    struct Layout layout;
    Layers layers;
    GLOBAL const scalar* points; // POINT_SIZE numbers each, then the law's settings
    GLOBAL const int* cells;     // the points of each triangle or tetrahedron
#ifdef PARTITIONED
    WorkGroupPartition partition;
#endif
} Model;

typedef struct {
    Vector center;           // m
    Quaternion quaternion;   // world_from_body
    Vector velocity;         // m/s
    Vector angular_velocity; // rad/s, world axes
} State;

// A force and a torque, in world axes.
typedef struct {
    Vector force;  // N
    Vector torque; // N m, about the center of mass
} Wrench;

// A velocity or an acceleration, with its angular part.
typedef struct {
    Vector linear, angular;
} Twist;

// What one pontoon or point feels.
typedef struct {
    real volume;    // m³
    Vector lift;    // N
    Vector drag;    // N
    real spin_drag; // N m s
} ElementLoad;

typedef struct {
    real volume;   // m³
    Vector moment; // m⁴, ∫ r dV from the center of mass, world axes
} Displaced;

// What the body would feel if the water were flat.
typedef struct {
    Wrench buoyancy;
    real potential; // J
} CalmLoad;

// What the water does to a body in one row.
typedef struct {
    real volume;           // m³, under the present water
    Wrench buoyancy, drag; // fresh, for the ledger
    Wrench applied;        // both, as the game has them
    CalmLoad calm;
} Forces;

FUNCTION Wrench wrench_of(Vector force, Vector torque) {
    const Wrench result = {force, torque};
    return result;
}
FUNCTION Wrench no_wrench(void) { return wrench_of(zero_vector(), zero_vector()); }
FUNCTION Wrench wrench_add(Wrench a, Wrench b) {
    return wrench_of(vec_add(a.force, b.force), vec_add(a.torque, b.torque));
}
FUNCTION Wrench wrench_scale(Wrench a, real by) {
    return wrench_of(vec_scale(a.force, by), vec_scale(a.torque, by));
}
FUNCTION Forces no_forces(void) {
    const Forces forces = {zero(), no_wrench(), no_wrench(), no_wrench(), {no_wrench(), zero()}};
    return forces;
}
FUNCTION Wrench with_force(Wrench sum, Vector arm, Vector force) {
    return wrench_add(sum, wrench_of(force, vec_cross(arm, force)));
}
FUNCTION Wrench with_lift(Wrench sum, Vector arm, real lift) {
    sum.force.z += lift;
    sum.torque.x += arm.y * lift;
    sum.torque.y -= arm.x * lift;
    return sum;
}

FUNCTION Wrench load_wrench(GLOBAL const real* run, int index) {
    return wrench_of(load_vector(run, index), load_vector(run, index + 3));
}
FUNCTION void store_wrench(GLOBAL real* run, int index, Wrench wrench) {
    store_vector(run, index, wrench.force);
    store_vector(run, index + 3, wrench.torque);
}

FUNCTION State load_state(GLOBAL const real* buffer, int index) {
    const State state = {
        load_vector(buffer, index + STATE_CENTER),
        {AT(buffer, index + STATE_QUATERNION), load_vector(buffer, index + STATE_QUATERNION + 1)},
        load_vector(buffer, index + STATE_VELOCITY),
        load_vector(buffer, index + STATE_ANGULAR_VELOCITY)};
    return state;
}

FUNCTION void store_state(GLOBAL real* buffer, int index, State state) {
    store_vector(buffer, index + STATE_CENTER, state.center);
    AT(buffer, index + STATE_QUATERNION) = state.quaternion.w;
    store_vector(buffer, index + STATE_QUATERNION + 1, state.quaternion.axis);
    store_vector(buffer, index + STATE_VELOCITY, state.velocity);
    store_vector(buffer, index + STATE_ANGULAR_VELOCITY, state.angular_velocity);
}

FUNCTION scalar specific_weight(const Model* model) { // N/m³
    return model->layers.water[WATER_DENSITY] * model->layers.water[WATER_GRAVITY];
}

FUNCTION GLOBAL const scalar* point_of(const Model* model, int index) {
    return model->points + OWN(index) * POINT_SIZE;
}

FUNCTION GLOBAL const int* cell_of(const Model* model, int index, int corners) {
    return model->cells + OWN(index) * corners;
}

FUNCTION GLOBAL const scalar* settings_of(const Model* model) {
    return model->points + model->layout.point_count * GROUP_SIZE * POINT_SIZE;
}

FUNCTION scalar setting(const Model* model, int index) { return settings_of(model)[index]; }

FUNCTION Vector vector_setting(const Model* model, int index) {
    return splat_vector(settings_of(model) + index);
}
