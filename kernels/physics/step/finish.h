// The end of a row, once the water's forces are known: own forces, time step and ledger.

// The water's wrench together with the body's own forces, as the engine gets them.
ROUTINE Wrench with_own_forces(const Model* model, GLOBAL const real* run, const Row* row,
                               State state, Wrench water, OwnForces own) {
    const real gain = step_value(row, STEP_FORCE_GAIN);
    Wrench applied = wrench_scale(water, gain);
    // Forces that pile up unevenly would shake a body at rest, and hide how a disturbance grows.
    // So a growth run takes the weight as unevenly.
    if (model->layout.task == TASK_GROWTH) {
        applied.force.z += AT(run, RUN_MASS) * model->layers.water[WATER_GRAVITY] *
                           (one() - gain / AT(run, RUN_FORCE_GAIN));
    }
    if (!model->layout.is_engine_step) {
        applied = wrench_add(applied, applied_damping(model, run, row, state));
    }
    return wrench_add(applied, wrench_add(wrench_scale(own.thrust, gain), own.radiation));
}

FUNCTION Twist acceleration_under(const Model* model, GLOBAL real* run, State state, Wrench applied,
                                  int ends_step) {
    return GENERAL_STEP && model->layout.added_mass != 0
               ? acceleration_with_added_mass(model, run, state, applied, ends_step)
               : rigid_acceleration(model, run, state, applied);
}

FUNCTION void add_own_wrench(GLOBAL real* run, int which, Wrench wrench) {
    store_wrench(run, which, wrench_add(load_wrench(run, which), wrench));
}

// Adds the wrench that holds the locked motions. Its work counts as thrust.
ROUTINE Wrench with_carriage(const Model* model, GLOBAL real* run, const Row* row, State state,
                             Wrench applied) {
    Wrench all = applied;
    if (model->layout.is_engine_step) {
        all = wrench_add(all, applied_damping(model, run, row, state));
    }
    const Wrench held = carriage_wrench(
        model, run, state, acceleration_under(model, run, state, all, 0), step_value(row, STEP_DT));
    add_own_wrench(run, RUN_OWN_THRUST, held);
    return wrench_add(applied, held);
}

// Adds what the game takes of moving_water.h, and books what the ledger takes.
ROUTINE Wrench with_water_forces(const Model* model, GLOBAL real* run, const Row* row, State state,
                                 real volume, Wrench applied) {
    const int is_late = model->layout.readback_mode != READBACK_NONE;
    for (int late = is_late; late >= (model->layout.needs_ledger ? 0 : is_late); --late) {
        const int is_games = late == is_late;
        const WaterForces forces = water_forces(model, run, row, state,
                                                is_games ? AT(run, RUN_HELD_VOLUME) : volume, late);
        if (is_games) {
            applied = wrench_add(applied, wrench_add(forces.push, forces.damping));
        }
        if (!late) {
            add_own_wrench(run, RUN_OWN_DAMPING, forces.damping);
            add_own_wrench(run, RUN_OWN_WAVES, forces.push);
        }
    }
    return applied;
}

// The state at which the next row of the schedule takes its forces.
FUNCTION State integrate(const Model* model, GLOBAL real* run, const Row* row, State state,
                         Wrench applied) {
    const int stage = stage_of(row);
    const Twist acceleration = acceleration_under(model, run, state, applied, is_last_stage(stage));
    if (GENERAL_STEP && (model->layout.is_engine_step || stage != STAGE_SEMI_IMPLICIT)) {
        return on_carriage(model, run,
                           model->layout.is_engine_step
                               ? engine_step(model, run, row, state, acceleration)
                               : other_stage(model, run, row, state, acceleration));
    }
    const real dt = step_value(row, STEP_DT);
    const State faster = on_carriage(model, run, kicked(state, acceleration, dt));
    return drifted(faster, faster, dt);
}

// The distance and angle through which a row's forces act. For Euler's steps that is dt times the
// mean of the old and new velocities. For other stages it is the stage's own velocity times its
// weight in the step.
FUNCTION Twist travel_of(const Row* row, State old, State next) {
    if (GENERAL_STEP && stage_of(row) > STAGE_EXPLICIT) {
        next = old;
    }
    const real half_share = step_value(row, STEP_SHARE) * NUM(0.5);
    return twist_of(vec_scale(vec_add(old.velocity, next.velocity), half_share),
                    vec_scale(vec_add(old.angular_velocity, next.angular_velocity), half_share));
}

FUNCTION real body_energy(const Model* model, GLOBAL const real* run, State state) {
    const real mass = AT(run, RUN_MASS);
    return (vec_dot(state.velocity, state.velocity) * mass +
            vec_dot(state.angular_velocity, angular_momentum(run, state))) *
               NUM(0.5) +
           (state.center.z - model->layers.water[WATER_LEVEL]) * mass *
               model->layers.water[WATER_GRAVITY];
}

// All laws share the general step, while the plain one stays in its caller's registers.
#if GENERAL_STEP
ROUTINE
#else
FUNCTION
#endif
void finish_step(const Model* model, GLOBAL real* run, const Row* row, const Forces* forces,
                 GLOBAL real* record) {
    const State state = load_state(run, RUN_STATE);
    const int has_own_forces = GENERAL_STEP && model->layout.has_own_forces;
    Wrench applied = forces->applied;
    real added_energy = zero();
    if (has_own_forces) {
        const OwnForces own = own_forces(model, run, row, state, forces->volume);
        applied = with_own_forces(model, run, row, state, applied, own);
        added_energy = own.added_energy;
        store_wrench(run, RUN_OWN_DAMPING, own.damping);
        store_wrench(run, RUN_OWN_THRUST, own.thrust);
        store_wrench(run, RUN_OWN_RADIATION, own.radiation);
        store_wrench(run, RUN_OWN_WAVES, no_wrench());
        if (has_stations(model) || model->layout.wet_damping != 0) {
            applied = with_water_forces(model, run, row, state, forces->volume, applied);
        }
        if (has_locks(model)) {
            applied = with_carriage(model, run, row, state, applied);
        }
    }
    // The ledger takes the fresh forces, never the late ones. What it can have now then needs no
    // registers during the step.
    const Wrench calm = forces->calm.buoyancy;
    const Wrench of_waves = wrench_of(vec_sub(forces->buoyancy.force, calm.force),
                                      vec_sub(forces->buoyancy.torque, calm.torque));
    if (model->layout.task != TASK_GROWTH) {
        const real energy = body_energy(model, run, state) + forces->calm.potential;
        store_state(record, 0, state);
        AT(record, RECORD_VOLUME) = forces->volume;
        AT(record, RECORD_ENERGY) = has_own_forces ? energy + added_energy : energy;
    }
    if (GENERAL_STEP && model->layout.state_delay > 0 && is_first_stage(stage_of(row))) {
        remember_state(model, run, state);
    }

    const State next = integrate(model, run, row, state, applied);
    store_state(run, RUN_STATE, next);
    if (GENERAL_STEP && model->layout.remembered_size > 0) {
        age_memory(model, run, row);
    }
    if (model->layout.task == TASK_GROWTH) {
        AT(record, 0) = follow_growth(model, run, (int)row->step[STEP_ENDS]);
        return;
    }
    const Twist travel = travel_of(row, state, next);
    AT(record, RECORD_WAVE_WORK) = work_of(of_waves, travel);
    AT(record, RECORD_DRAG_LOSS) = -work_of(forces->drag, travel);
    if (has_own_forces) {
        AT(record, RECORD_WAVE_WORK) += work_of(load_wrench(run, RUN_OWN_WAVES), travel);
        AT(record, RECORD_DRAG_LOSS) -= work_of(load_wrench(run, RUN_OWN_DAMPING), travel);
        AT(record, RECORD_THRUST_WORK) = work_of(load_wrench(run, RUN_OWN_THRUST), travel);
        AT(record, RECORD_RADIATED_ENERGY) = -work_of(load_wrench(run, RUN_OWN_RADIATION), travel);
    }
}
