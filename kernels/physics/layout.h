// Where things lie in the buffers that the host fills and the kernels read.
//
// A run's buffer is an array of `real`: the fixed fields below, then the arrays that Layout places.

enum RunField {
    RUN_MASS = 0,             // kg
    RUN_CENTER_OF_MASS = 1,   // m, in the frame of the sample points
    RUN_INERTIA = 4,          // kg m², body axes: xx yy zz xy xz yz
    RUN_INVERSE_INERTIA = 10, // likewise
    RUN_REACH = 16,           // m, a bound on the distance from the center of mass to the body
    RUN_DRAG_RATE = 17,       // 1/s
    RUN_DAMPING,              // this and the next five as in PontoonDrag
    RUN_DAMPING2,
    RUN_ONLY_RISING,
    RUN_PONTOON_LINEAR,
    RUN_PONTOON_QUADRATIC,
    RUN_PONTOON_ANGULAR,
    RUN_LINEAR_DAMPING, // 1/s
    RUN_ANGULAR_DAMPING,
    RUN_PLACED_HEIGHT,         // m, of the center of mass when the points were placed
    RUN_HELD,                  // the wrench of buoyancy and drag that was last applied
    RUN_STATE = RUN_HELD + 6,  // a StateField each
    RUN_REST = RUN_STATE + 13, // this and the following are for growth.h
    RUN_STEPPED_REST = RUN_REST + 13,
    RUN_WEIGHTS = RUN_STEPPED_REST + 13, // heave, roll, pitch, velocity, angular velocity
    RUN_NUDGE = RUN_WEIGHTS + 9,         // likewise
    RUN_DRIFT = RUN_NUDGE + 9,           // 3×6
    RUN_ARRAYS = RUN_DRIFT + 18
};

// 6×6 each, in body axes. The inverse is that of what stays on the left of the equations.
enum MatrixField {
    MATRIX_ADDED_MASS = 0,
    MATRIX_DAMPING = 36,
    MATRIX_INVERSE_MASS = 72,
    MATRIX_END = 108
};

enum StateField {
    STATE_CENTER = 0,            // m, the center of mass in the world
    STATE_QUATERNION = 3,        // w x y z, world_from_body
    STATE_VELOCITY = 7,          // m/s
    STATE_ANGULAR_VELOCITY = 10, // rad/s, world axes
    STATE_SIZE = 13
};

// One frame's record is the state at its start, and then:
enum RecordField {
    RECORD_VOLUME = STATE_SIZE, // m³ under the present water
    RECORD_ENERGY,              // J
    RECORD_WAVE_WORK,           // J during this frame
    RECORD_DRAG_LOSS,           // J during this frame
    RECORD_THRUST_WORK,         // this and the next only with own forces
    RECORD_RADIATED_ENERGY,
    RECORD_SIZE
};

// A growth run records one number a frame, and a volume run its Displaced.
enum { GROWTH_RECORD_SIZE = 1, VOLUME_RECORD_SIZE = 4 };

// The water's buffer is these fields, then WAVE_SIZE numbers for each wave.
enum WaterField {
    WATER_LEVEL,     // m
    WATER_DENSITY,   // kg/m³
    WATER_GRAVITY,   // m/s²
    WATER_SWAY,      // m, Σ |c A|: the largest horizontal offset
    WATER_CURVATURE, // 1/m, Σ |c A| k²: bounds the offset's second derivative
    WATER_WAVES
};

enum WaveField {
    WAVE_TURNS_X, // turns/m: d / wavelength
    WAVE_TURNS_Y,
    WAVE_AMPLITUDE, // m
    WAVE_SWAY_X,    // m: c A d
    WAVE_SWAY_Y,
    WAVE_FREQUENCY, // rad/s
    WAVE_SIZE
};

// One sample point of the buoyancy model, in body axes.
// A pontoon has, in place of a volume, the depth from which its lift grows no more (m). A probe
// has its area (m²) there. For it and for a custom point, the radius only scales differences.
enum PointField {
    POINT_X,
    POINT_Y,
    POINT_Z,
    POINT_RADIUS,
    POINT_VOLUME,
    POINT_SIZE,
    POINT_FULL_DEPTH = POINT_VOLUME,
    POINT_AREA = POINT_VOLUME
};

// The settings of each law. model/buoyancy.h and model/game_laws.h give their units.
enum PontoonSetting { PONTOON_COEFFICIENT, PONTOON_MAX_FORCE, PONTOON_WAVE_NORMAL };
enum ProbeSetting {
    PROBE_MAX_FORCE,
    PROBE_DRAG,                    // forward, side, up
    PROBE_ORIGIN = PROBE_DRAG + 3, // m, body axes: from the first probe to the shape's origin
    PROBE_DRAG_HEIGHT = PROBE_ORIGIN + 3
};
enum PlaneSetting { PLANE_RATIO, PLANE_LINEAR_DRAG, PLANE_ANGULAR_DRAG, PLANE_VOLUME, PLANE_BOX };
enum TriangleSetting {
    TRIANGLE_SIDEWAYS,
    TRIANGLE_FRICTION,
    TRIANGLE_REYNOLDS, // s/m: the Reynolds number at unit speed
    TRIANGLE_PRESSURE, // linear, quadratic, falloff
    TRIANGLE_SUCTION = TRIANGLE_PRESSURE + 3,
    TRIANGLE_SLAM_ACCELERATION = TRIANGLE_SUCTION + 3,
    TRIANGLE_SLAM_POWER,
    TRIANGLE_TOTAL_AREA // m²
};

// A law's memory is two tracks. Each has the time (s) from its earlier values to the start of this
// step, or 0 if it has none; 1 if this step has given it later values; then both sets of values.
enum TrackField { TRACK_ELAPSED, TRACK_IS_RENEWED, TRACK_VALUES };

// What a custom law is asked about one point, and the host's reply. Each set holds every point.
enum QuestionField {
    QUESTION_DEPTH,
    QUESTION_SLIP,
    REPLY_LIFT = QUESTION_SLIP + 3,
    REPLY_DRAG,
    REPLY_POTENTIAL = REPLY_DRAG + 3,
    QUESTION_SIZE
};
enum QuestionSet {
    SET_FRESH,
    SET_CALM,
    SET_LATE,              // with late heights,
    SET_DEEPER = SET_LATE, // or with `linearize` this and the following
    SET_SHALLOWER,
    SET_FASTER, // along x, y and z
    SET_END = SET_FASTER + 3
};

// A row of the timing table takes the forces once. A frame is one row, or with substeps, stages or
// a look ahead several.
enum StepField {
    STEP_DT,           // s, of the whole step
    STEP_SHARE,        // s, this stage's weight in it
    STEP_STAGE,        // a Stage
    STEP_SENDS,        // a Sends
    STEP_SLOT,         // in the ring, of the frame's request
    STEP_HOLDS,        // 1 to apply the last row's buoyancy and drag again
    STEP_ENDS,         // an Ends
    STEP_LEAD,         // s, how far ahead the points are placed
    STEP_DAMPING_GAIN, // on the body's own damping
    STEP_PHASES // then the water's timing: each wave's phase (turns), or what its table's entries
                // need
};
enum Stage {
    STAGE_SEMI_IMPLICIT,
    STAGE_EXPLICIT,
    STAGE_VERLET_1,
    STAGE_VERLET_2,
    STAGE_RK_1,
    STAGE_RK_2,
    STAGE_RK_3,
    STAGE_RK_4,
    STAGE_ASK // only sends a request
};
// Elsewhere means to a live device, whose answers the host puts in the ring.
enum Sends { SENDS_NOTHING, SENDS_HERE, SENDS_ELSEWHERE };
enum Ends { ENDS_NO_FRAME, ENDS_FIRST_FRAME, ENDS_LATER_FRAME };

// The part of a row that differs by lane. A block has only as many of these as it uses.
enum CueField {
    CUE_AGE,         // slots, of the answer that is taken
    CUE_EARLIER_AGE, // and of the one that arrived before it
    CUE_GAIN,        // the time since the former's request, over the time between the two
    CUE_THRUST,      // a wrench in body axes
    CUE_WET_THRUST = CUE_THRUST + 6, // one that acts only in the water
    CUE_SIZE = CUE_WET_THRUST + 6
};

// To look ahead takes only a row of the timing table.
enum Remedy {
    REMEDY_NONE,
    REMEDY_LOOKAHEAD,
    REMEDY_EXTRAPOLATE,
    REMEDY_LINEARIZE,
    REMEDY_PASSIVITY
};
// J owed; W invented at the latest answer's request; then that for each slot.
enum PassivityField { PASSIVITY_DEBT, PASSIVITY_POWER, PASSIVITY_RING };
// What `linearize` keeps of an element: ∂lift/∂depth, ∂drag/∂velocity, and where they were taken.
enum LinearField {
    LINEAR_STIFFNESS,
    LINEAR_SIDEWAYS,
    LINEAR_UPWARD,
    LINEAR_HEIGHT,
    LINEAR_SLIP,
    LINEAR_SIZE = LINEAR_SLIP + 3
};
// Of a wrench it keeps the state, and a column for heave, roll, pitch and each velocity.
enum { LINEAR_POSES = 3, LINEAR_VARIABLES = 9 };

// A water of layers, or with a current, also has a table of ints: these, then an entry for each
// flow and each layer.
enum TableField { TABLE_FLOW_COUNT, TABLE_LAYER_COUNT, TABLE_ENTRIES };

enum EntryField {
    ENTRY_COLUMNS, // or the number of waves
    ENTRY_ROWS,    // 0 for waves
    ENTRY_TILES,
    ENTRY_FLOW,    // the entry that carries this layer, or −1
    ENTRY_TEXELS,  // offset in the texels
    ENTRY_NUMBERS, // offset in the water's buffer: its waves, or a GridField each
    ENTRY_TIMING,  // offset in the timing: phases, a FramesField each, or two of PhaseField
    ENTRY_SIZE
};

enum GridField { GRID_ORIGIN_X, GRID_PER_METER_X, GRID_ORIGIN_Y, GRID_PER_METER_Y };
// The two frames' numbers, the second one's share, and that share's rate (1/s).
enum FramesField { FRAMES_FIRST, FRAMES_SECOND, FRAMES_BLEND, FRAMES_RATE, FRAMES_SIZE };
// How long this phase has been carried (s), its weight, and that weight's rate (1/s).
enum PhaseField { PHASE_AGE, PHASE_WEIGHT, PHASE_FADING, PHASE_SIZE };

// One mode of an FFT ocean, whose height is even cos ωt − i odd sin ωt.
enum ModeField {
    MODE_EVEN_RE,
    MODE_EVEN_IM,
    MODE_ODD_RE,
    MODE_ODD_IM,
    MODE_COARSE_HERTZ,
    MODE_FINE_HERTZ,
    MODE_SWAY_X, // chop × k̂
    MODE_SWAY_Y,
    MODE_SIZE
};

// The slices of sums.h. Changing either number changes the last bits of results.
enum { SMALLEST_SLICE = 16, MOST_SLICES = 128 };
enum { TERMS_SIZE = 17 }; // reals in a Terms

enum ReadbackMode { READBACK_NONE, READBACK_HEIGHT, READBACK_BUOYANCY, READBACK_FORCE };
enum FrameTask { TASK_TRAJECTORY, TASK_GROWTH, TASK_VOLUME };
enum WaterQuantity { QUANTITY_HEIGHT, QUANTITY_NORMAL, QUANTITY_VELOCITY, QUANTITY_DISPLACEMENT };
enum Iterations { TO_TOLERANCE = -1 };

// What all runs of a block share. Only ints, so that host and device agree on its bytes.
struct Layout {
    int task;       // a FrameTask
    int readback;   // a ReadbackMode
    int remedy;     // a Remedy
    int iterations; // of the height query, or TO_TOLERANCE
    int wave_count;
    int timing_size;
    int point_count;
    int sounded_count; // the first points, at which the water is sampled
    int sample_count;  // those, and any around them for slopes
    int cell_count;
    int term_count; // the cells, or else the points: see sums.h
    int slice_size;
    int all_or_nothing;
    int gyroscopic;
    int lags_added_mass;
    int has_pontoon_drag; // or a lift along the normal
    int has_own_forces;
    int has_extras; // anything beyond one semi-implicit step a frame with lift and linear drag

    // Offsets into a run's buffer.
    int arms;     // m, 3 per point: from the center of mass, in world axes
    int world_x;  // m, per sample
    int world_y;  // m, per sample
    int heights;  // m, per sample: the water there
    int buoyancy; // in the force law's own form
    int drag;     // likewise, directly after the buoyancy
    int answer;   // the start of what the readback carries: heights, or derivatives and forces
    int rest_answer;
    int ring;        // ring_slots answers
    int ring_scales; // of a growth run: one for each slot, and then the one that was fetched
    int remedy_room;
    int stages;     // two states, kept between the stages of a step
    int added_mass; // a MatrixField each; 0 for none
    int memory;     // kept between frames: any lagged acceleration, then the law's own
    int law_memory;
    int rest_memory;
    int questions; // of a custom law

    int answer_size;
    int ring_slots;
    int memory_size;
    int remembered_size; // of one set of values in the law's memory
    int question_count;
    int run_size;
    int cue_size;
    int record_size;
};
