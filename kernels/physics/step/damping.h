// The rigid body's own damping, as physics engines apply it.
//
// A step of length h keeps the share k of each velocity. With the setting c, that share is
//   DAMPING_LINEAR     max(0, 1 − c h)
//   DAMPING_IMPLICIT   1 / (1 + c h)
//   DAMPING_POWER      max(0, 1 − c)^h

typedef struct {
    real linear, angular;
} Damping;

// The body's settings when this volume is wet (1/s).
FUNCTION Damping damping_at(GLOBAL const real* run, real wet_volume) {
    const real is_wet = pick(wet_volume > zero(), one(), zero());
    const real share = smaller(larger(wet_volume, zero()) / AT(run, RUN_FULL_VOLUME), one());
    real settings[2];
    for (int part = 0; part < 2; ++part) {
        settings[part] = AT(run, RUN_ALWAYS_DAMPING + part) +
                         AT(run, RUN_WET_DAMPING + part) * is_wet +
                         AT(run, RUN_SHARE_DAMPING + part) * share;
    }
    const Damping damping = {settings[0], settings[1]};
    return damping;
}

// The factor on a setting c that makes it the rate (1 − k) / h.
FUNCTION real damping_gain(const Model* model, const Row* row, real setting) {
    const real gain = step_value(row, STEP_DAMPING_GAIN);
    const real loss = setting * (gain * step_value(row, STEP_DT)); // c h
    if (model->layout.damping_form == DAMPING_IMPLICIT) {
        return gain / (one() + loss);
    }
    if (model->layout.damping_form == DAMPING_POWER) {
        const real kept =
            power_of(larger(one() - setting, zero()), gain * step_value(row, STEP_DT));
        return pick(loss > zero(), (one() - kept) * gain / loss, one());
    }
    return pick(loss > one(), gain / loss, gain);
}

FUNCTION Wrench damping_wrench(GLOBAL const real* run, State state, Damping rates) {
    return wrench_of(vec_scale(state.velocity, -rates.linear * AT(run, RUN_MASS)),
                     vec_scale(angular_momentum(run, state), -rates.angular));
}

// The wrench that takes from this state what the row's damping takes.
ROUTINE Wrench applied_damping(const Model* model, GLOBAL const real* run, const Row* row,
                               State state) {
    const Damping settings = damping_at(run, AT(run, RUN_HELD_VOLUME));
    const Wrench whole = damping_wrench(run, state, settings);
    return wrench_of(vec_scale(whole.force, damping_gain(model, row, settings.linear)),
                     vec_scale(whole.torque, damping_gain(model, row, settings.angular)));
}
