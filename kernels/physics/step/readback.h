// The delay line, which holds the latest readbacks, and the remedies that need nothing else.

FUNCTION void send_readback(const Model* model, GLOBAL real* run, int slot) {
    const int size = model->layout.readback_size;
    for (int index = 0; index < size; ++index) {
        AT(run, model->layout.delay_line + slot * size + index) =
            AT(run, model->layout.readback + index);
    }
    if (model->layout.task == TASK_GROWTH) {
        AT(run, model->layout.slot_scales + slot) = one();
    }
}

FUNCTION int is_same_in_all_lanes(real value) {
    return !any_lane(value != splat(first_lane(value)));
}

FUNCTION int slot_before(int slot, int age, int slots) {
    return slot - age + (age > slot ? slots : 0);
}

// Copies to `to` the entry of `size` reals that is `age` slots older than `slot`. Where ages differ
// by lane, each age in use is blended in under a mask.
FUNCTION void fetch(GLOBAL const real* line, int size, int slots, int slot, real age,
                    GLOBAL real* to) {
    if (LANES == 1 || is_same_in_all_lanes(age)) {
        const int from = slot_before(slot, (int)first_lane(age), slots) * size;
        for (int index = 0; index < size; ++index) {
            AT(to, index) = AT(line, from + index);
        }
        return;
    }
    for (int older = 0; older < slots; ++older) {
        const mask is_due = age == splat((scalar)older);
        if (any_lane(is_due)) {
            for (int index = 0; index < size; ++index) {
                AT(to, index) = pick(is_due, AT(line, slot * size + index), AT(to, index));
            }
        }
        slot = (slot == 0 ? slots : slot) - 1;
    }
}

FUNCTION void rescale(GLOBAL real* values, GLOBAL const real* at_rest, int size, real scale) {
    for (int index = 0; index < size; ++index) {
        AT(values, index) = AT(at_rest, index) + (AT(values, index) - AT(at_rest, index)) * scale;
    }
}

// A growth run is rescaled after every frame (growth.h). A readback in the delay line only collects
// those scales, and is multiplied by them when it is fetched.
FUNCTION void fetch_readback(const Model* model, GLOBAL real* run, int slot, real age, int to) {
    const int slots = model->layout.slot_count;
    fetch(&AT(run, model->layout.delay_line), model->layout.readback_size, slots, slot, age,
          &AT(run, to));
    if (model->layout.task == TASK_GROWTH) {
        GLOBAL real* scales = &AT(run, model->layout.slot_scales);
        fetch(scales, 1, slots, slot, age, &AT(scales, slots));
        rescale(&AT(run, to), &AT(run, model->layout.rest_readback), model->layout.readback_size,
                AT(scales, slots));
    }
}

// Replaces the readback F by F + gain × (F − the readback that arrived before it).
ROUTINE void extrapolate_readback(const Model* model, GLOBAL real* run, const Row* row) {
    fetch_readback(model, run, slot_of(row), input_value(row, INPUT_EARLIER_AGE),
                   model->layout.remedy_room);
    const real gain = input_value(row, INPUT_GAIN);
    for (int index = 0; index < model->layout.readback_size; ++index) {
        const real latest = AT(run, model->layout.readback + index);
        AT(run, model->layout.readback + index) =
            latest + (latest - AT(run, model->layout.remedy_room + index)) * gain;
    }
}

// Replaces the fresh readback by the one that the game has.
FUNCTION void receive_readback(const Model* model, GLOBAL real* run, const Row* row) {
    fetch_readback(model, run, slot_of(row), input_value(row, INPUT_AGE), model->layout.readback);
    if (GENERAL_STEP && model->layout.remedy == REMEDY_EXTRAPOLATE) {
        extrapolate_readback(model, run, row);
    }
}

// When a readback arrives, it shows how wrong the force applied at its request was, and so how much
// power was being invented then. That builds up a debt, which a damper on heave, roll and pitch
// pays off, though never by more than half their speed in one step. Returns the damper's wrench.
ROUTINE Wrench repay_energy(const Model* model, GLOBAL real* run, const Row* row, State state,
                            Wrench error) {
    GLOBAL real* room = &AT(run, model->layout.remedy_room);
    const int slot = slot_of(row);
    if (row->step[STEP_SENDS] != (scalar)SENDS_NOTHING) {
        AT(room, PASSIVITY_SLOTS + slot) =
            vec_dot(error.force, state.velocity) + vec_dot(error.torque, state.angular_velocity);
    }
    fetch(&AT(room, PASSIVITY_SLOTS), 1, model->layout.slot_count, slot,
          input_value(row, INPUT_AGE), &AT(room, PASSIVITY_POWER));
    const real debt = larger(
        AT(room, PASSIVITY_DEBT) + AT(room, PASSIVITY_POWER) * step_value(row, STEP_SHARE), zero());

    State bounce = state;
    bounce.angular_velocity.z = zero();
    Wrench momentum = {{zero(), zero(), AT(run, RUN_MASS) * state.velocity.z},
                       angular_momentum(run, bounce)};
    momentum.torque.z = zero();
    const real twice_energy =
        momentum.force.z * state.velocity.z + vec_dot(momentum.torque, state.angular_velocity);
    const real share =
        pick(twice_energy > zero(), smaller(debt / twice_energy, splat(NUM(0.5))), zero());
    AT(room, PASSIVITY_DEBT) =
        debt - share * twice_energy * (step_value(row, STEP_SHARE) / step_value(row, STEP_DT));
    return wrench_scale(momentum, share / -step_value(row, STEP_DT));
}
