// Where things lie in the buffers that the host fills and the kernels read.
//
// A run is one body under one loop. All that it keeps is in one array of `real`: first the fixed
// fields of RunField, and then the arrays whose offsets are in Layout.
//
//   | mass, state ... | arms | x | y | heights | derivatives | buoyancy | drag | ... | delay line |
//                                    '-------' '-----------------------------'
//   A readback carries                heights     or forces (drag only for READBACK_FORCE).
//
// Where a law feels the water's own velocity, that follows the heights, and is as late as they are.
//
// Each row of the schedule (realtime/schedule.h) places the points, samples the heights and
// computes fresh forces. The first row of tick n copies the readback to slot n mod slot_count of
// the delay line. Every row then overwrites the fresh readback with the one that is INPUT_AGE ticks
// old.
//
//   With a delay of 2, at tick 7:      slot   0        1        2
//                                           | tick 6 | tick 7 | tick 5 |
//                                                      ^ sent   ^ used
//
// cpp/bindings/enums.cpp exports the enums that Python needs.

enum RunField {
    RUN_MASS = 0,             // kg
    RUN_CENTER_OF_MASS = 1,   // m, in the frame of the sample points
    RUN_INERTIA = 4,          // kg m², in body axes: xx yy zz xy xz yz
    RUN_INVERSE_INERTIA = 10, // in the same order
    RUN_REACH = 16,           // m, a bound on the distance from the center of mass to the body
    RUN_DRAG_RATE = 17,       // 1/s
    RUN_DAMPING,              // This and the next five are those of PontoonDrag.
    RUN_DAMPING2,
    RUN_ONLY_RISING,
    RUN_PONTOON_LINEAR,
    RUN_PONTOON_QUADRATIC,
    RUN_PONTOON_ANGULAR,
    RUN_ALWAYS_DAMPING, // Each of these three is a linear and an angular setting, as in Body.
    RUN_WET_DAMPING = RUN_ALWAYS_DAMPING + 2,
    RUN_SHARE_DAMPING = RUN_WET_DAMPING + 2,
    RUN_FULL_VOLUME = RUN_SHARE_DAMPING + 2, // m³, at which the wet share is 1
    RUN_FORCE_GAIN,                          // the mean of STEP_FORCE_GAIN
    RUN_ROW_COUNT,                           // of its schedule
    RUN_CLOCK, // This and the next two are its columns in the tables of step/tables.h.
    RUN_INPUT_SET,
    RUN_REFERENCE,
    RUN_PLACED_HEIGHT,                     // m, of the center of mass when the points were placed
    RUN_PLACED_AXES,                       // the matrix that gave their arms, for a body with cells
    RUN_HELD_VOLUME = RUN_PLACED_AXES + 9, // m³, the wet volume that the game last found
    RUN_HELD,                              // the wrench of buoyancy and drag that was last applied
    RUN_OWN_DAMPING = RUN_HELD + 6,        // These four wrenches wait for the ledger.
    RUN_OWN_THRUST = RUN_OWN_DAMPING + 6,
    RUN_OWN_RADIATION = RUN_OWN_THRUST + 6,
    RUN_OWN_WAVES = RUN_OWN_RADIATION + 6,
    RUN_STATE = RUN_OWN_WAVES + 6, // the body's state, in the order of StateField
    RUN_REST = RUN_STATE + 13,     // This and the fields after it are for step/growth.h.
    RUN_STEPPED_REST = RUN_REST + 13,
    RUN_WEIGHTS = RUN_STEPPED_REST + 13, // heave, roll, pitch, velocity, angular velocity
    RUN_PERTURBATION = RUN_WEIGHTS + 9,  // in the same order
    RUN_RESPONSE = RUN_PERTURBATION + 9, // likewise
    RUN_DRIFT = RUN_RESPONSE + 9,        // 3×6
    RUN_ARRAYS = RUN_DRIFT + 18
};

// Each matrix is 6×6, in body axes. The inverse is that of the mass which stays on the left of the
// equations of motion.
enum MatrixField {
    MATRIX_ADDED_MASS = 0,
    MATRIX_DAMPING = 36,
    MATRIX_INVERSE_MASS = 72,
    MATRIX_END = 108
};

// As in MovingWater (model/body.h). The spread is Σ weight (r² − r rᵀ) about the stations' middle.
enum MovingWaterField {
    MOVING_CARRIES_RADIATION,
    MOVING_MASS,
    MOVING_SIDEWAYS_MASS,
    MOVING_FULL_VOLUME,
    MOVING_WAVE_DEPTH,
    MOVING_CENTER,
    MOVING_MIDDLE = MOVING_CENTER + 3,
    MOVING_SPREAD = MOVING_MIDDLE + 3,           // m², as xx yy zz xy xz yz
    MOVING_INVERSE_SPREAD = MOVING_SPREAD + 6,   // It is 0 about a line of stations.
    MOVING_STATIONS = MOVING_INVERSE_SPREAD + 6, // each one's place from their middle, and weight
    MAX_STATIONS = 16,
    MOVING_X = MOVING_STATIONS + 4 * MAX_STATIONS, // m, of each in the world
    MOVING_Y = MOVING_X + MAX_STATIONS,
    MOVING_VELOCITIES = MOVING_Y + MAX_STATIONS, // as in Layout, with room for a lane group more
    MOVING_TWIST = MOVING_VELOCITIES + 4 * MAX_STATIONS, // of the present water, in world axes
    MOVING_LATE_TWISTS = MOVING_TWIST + 6,   // the readback in use, and the one before it
    MOVING_TRACKS = MOVING_LATE_TWISTS + 12, // two, for the ledger and for the game
    MOVING_TRACK_SIZE = 14, // the last new twist, its rate, its age (s) and its slot
    MOVING_DELAY_LINE = MOVING_TRACKS + 2 * MOVING_TRACK_SIZE // a twist in each slot
};

// As in Locks (model/body.h).
enum CarriageField {
    CARRIAGE_HEADING = 0,                   // the cosine and sine of that at the start
    CARRIAGE_FORWARD = 2,                   // the vector in body axes that then lies along it
    CARRIAGE_SPEEDS = CARRIAGE_FORWARD + 3, // of the six motions at the start
    CARRIAGE_ROOM = CARRIAGE_SPEEDS + 6,    // a wrench and a twist for each motion
    CARRIAGE_SIZE = CARRIAGE_ROOM + 72
};
enum Motion { SURGE, SWAY, HEAVE, ROLL, PITCH, YAW };

enum StateField {
    STATE_CENTER = 0,            // m, the center of mass in the world
    STATE_QUATERNION = 3,        // w x y z, world_from_body
    STATE_VELOCITY = 7,          // m/s
    STATE_ANGULAR_VELOCITY = 10, // rad/s, world axes
    STATE_SIZE = 13
};

// The record of a row is the state at its start, followed by these fields.
enum RecordField {
    RECORD_VOLUME = STATE_SIZE, // m³ under the present water
    RECORD_ENERGY,              // J
    RECORD_WAVE_WORK,           // J during this row
    RECORD_DRAG_LOSS,           // J during this row
    RECORD_THRUST_WORK,         // This and the next are recorded only with Layout::has_own_forces.
    RECORD_RADIATED_ENERGY,
    RECORD_SIZE
};

// A growth run records one factor for each row. A volume run records the volume and its moment.
enum { GROWTH_RECORD_SIZE = 1, VOLUME_RECORD_SIZE = 4 };

// The water's buffer is these fields, then WAVE_SIZE numbers for each wave.
enum WaterField {
    WATER_LEVEL,      // m
    WATER_DENSITY,    // kg/m³
    WATER_GRAVITY,    // m/s²
    WATER_SWAY,       // m, Σ |c A|: the largest horizontal offset
    WATER_CURVATURE,  // 1/m, Σ |c A| k²: bounds the offset's second derivative
    WATER_FOLD_REACH, // m, as in Water; 0 if the surface does not fold
    WATER_WAVES
};

// A shader has no waves. Its constants start at SHADER_CONSTANTS, and on the CPU each fills a lane
// group. Its textures are in the texels, after room for a report. Its timing is the time alone.
enum { SHADER_CONSTANTS = 16, SHADER_GROUPS = 8 }; // the lane groups of one evaluation
enum ShaderOutputs { SHADER_SWAY = 1, SHADER_RISE = 2, SHADER_ALL = 3 };

// The first fault that a shader meets, with the label and the time.
enum ReportField { REPORT_CLAIM, REPORT_FAULT, REPORT_X, REPORT_Y, REPORT_TIME, REPORT_SIZE = 16 };

enum WaveField {
    WAVE_TURNS_X, // turns/m: d / wavelength
    WAVE_TURNS_Y,
    WAVE_AMPLITUDE, // m
    WAVE_SWAY_X,    // m: c A d
    WAVE_SWAY_Y,
    WAVE_FREQUENCY, // rad/s
    WAVE_ORBIT_X,   // m: A d, the sway on a circular orbit
    WAVE_ORBIT_Y,
    WAVE_SIZE
};

// One sample point of the buoyancy model, in body axes. The law's settings follow the last point.
//
// In place of a volume, a pontoon has the depth from which its lift grows no more (m), and a probe
// has its area (m²). The radius of a probe or a custom point only sizes finite differences.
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

// A law that remembers values between steps has two tracks of them (step/memory.h).
enum TrackField {
    TRACK_ELAPSED,    // s, from the earlier values to the start of this step; 0 if there are none
    TRACK_IS_RENEWED, // 1 if this step has written later values
    TRACK_VALUES      // the earlier values, and then the later ones
};

// A custom law is a callback on the host. The kernel writes the fields before the lift for each
// point, and the host writes the others. model/game_laws.h describes them.
enum CallbackField {
    CALLBACK_DEPTH,
    CALLBACK_SLIP,
    CALLBACK_WATER_VELOCITY = CALLBACK_SLIP + 3,
    CALLBACK_NORMAL = CALLBACK_WATER_VELOCITY + 3,
    CALLBACK_LIFT = CALLBACK_NORMAL + 3,
    CALLBACK_DRAG,
    CALLBACK_TORQUE = CALLBACK_DRAG + 3,
    CALLBACK_POTENTIAL = CALLBACK_TORQUE + 3,
    CALLBACK_UPRIGHT_LIFT,
    CALLBACK_SIZE
};
// One row evaluates the callback under several conditions. Each such set holds every point.
enum CallbackSet {
    SET_FRESH,
    SET_CALM,
    SET_LATE,              // Only a height readback has this set.
    SET_DEEPER = SET_LATE, // Only `linearize` has this set and those after it.
    SET_SHALLOWER,
    SET_FASTER, // three sets: along x, y and z
    SET_END = SET_FASTER + 3
};

// One row of the schedule, which takes the forces once.
enum StepField {
    STEP_DT,           // s, the length of the whole step
    STEP_SHARE,        // s, this stage's weight in the step
    STEP_STAGE,        // a Stage
    STEP_SENDS,        // a Sends
    STEP_SLOT,         // the slot of the delay line that belongs to this tick
    STEP_HOLDS,        // a Holds
    STEP_ENDS,         // an Ends
    STEP_LEAD,         // s, how far ahead the points are placed
    STEP_DAMPING_GAIN, // a factor on the body's own damping
    STEP_FORCE_GAIN,   // how many times the game has added its forces for this step
    STEP_SCRIPT_DT,    // s, the dt that the game's script is told
    STEP_RECORDS,      // the number of the physics step that this row starts, from 1; or else 0
    STEP_INTERVAL,     // s, since the start of the step before that one
    // The water's timing follows: each wave's phase (turns), or what its table's entries need.
    STEP_PHASES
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
    // The last two move nothing, and under a state delay they start from the old state.
    STAGE_REQUEST, // It only sends a request.
    STAGE_SCRIPT   // It takes the game's forces, which the rows after it hold.
};
// Whether a row applies an earlier row's buoyancy and drag, in place of taking its own.
enum Holds { HOLDS_NOTHING, HOLDS_EARLIER_STEP, HOLDS_SCRIPT };
// With SENDS_ELSEWHERE a live device computes the readback, and the host puts it in the delay line.
enum Sends { SENDS_NOTHING, SENDS_HERE, SENDS_ELSEWHERE };
// Whether a row is the last of a frame. Only a growth run needs to know; see step/growth.h.
enum Ends { ENDS_NO_FRAME, ENDS_FIRST_FRAME, ENDS_LATER_FRAME, ENDS_PROBE };

// The part of a row that differs between runs. A batch has only as many of these fields as it uses.
enum InputField {
    INPUT_AGE,         // ticks, the age of the readback in use
    INPUT_EARLIER_AGE, // ticks, the age of the readback that arrived before that one
    INPUT_GAIN,   // the time since the former's request, over the time between the two requests
    INPUT_THRUST, // a wrench in body axes
    INPUT_WET_THRUST = INPUT_THRUST + 6, // a wrench that acts only while the body is wet
    INPUT_SIZE = INPUT_WET_THRUST + 6
};

// Some consecutive rows of the tables that step/tables.h reads. They lie in one buffer:
//   steps    [clock][row][StepField, and then the water's timing]
//   inputs   [row][InputField][set of inputs]
//   poses    [row][center of mass and quaternion][reference on a clock]
struct Piece {
    int first_row, row_count;
    int inputs, set_count; // the table's offset, and its columns
    int poses, pose_count; // likewise
};
enum { POSE_SIZE = STATE_VELOCITY };

// What step/summary.h takes. It always finds out whether a run blows up.
enum SummaryPart {
    SUMMARIZES_MOTION = 1,
    SUMMARIZES_ERRORS = 2,   // against a reference
    SUMMARIZES_SETTLING = 4, // It needs the motion too.
    SUMMARIZES_SWINGS = 8
};

// The sums of a summary. Those from SUM_DEPARTURE on start anew in each of the last two quarters,
// and are of the departures from that quarter's first values.
enum SumField {
    SUM_WORK, // J, of waves and thrust, less the losses
    SUM_JERK, // This and the errors are sums of squares.
    SUM_HEAVE_ERROR,
    SUM_TILT_ERROR,
    SUM_POSITION_ERROR,
    SUM_HEADING_ERROR,
    SUM_DEPARTURE,                         // heave, up, velocity and angular velocity
    SUM_HEAVE_SQUARE = SUM_DEPARTURE + 10, // This and the rest are sums of squares.
    SUM_TILT_SQUARE,
    SUM_LEVEL_SPEED_SQUARE,
    SUM_RISE_SQUARE,
    SUM_SPIN_SQUARE,
    SUM_PUSH_SQUARE, // of the horizontal acceleration
    SUM_SIZE,
    QUARTER_SIZE = SUM_SIZE - SUM_DEPARTURE
};

// The swings of a quarter: the most that x, y, z and the turns about the body's axes have risen and
// fallen, and the fastest spin about an axis that nothing rights.
enum SwingField { SWING_RISE = 0, SWING_FALL = 6, SWING_ROLLING = 12, SWING_SIZE };

// The room of step/summary.h. The fields before SUMMARY_RESULT_SIZE are its results.
enum SummaryField {
    SUMMARY_IS_LOST,
    SUMMARY_FIRST_ENERGY, // J
    SUMMARY_ENERGY,
    SUMMARY_HIGHEST, // m, of the center of mass
    SUMMARY_LOWEST,
    SUMMARY_SPEED_SQUARE, // the largest, like the next
    SUMMARY_SPIN_SQUARE,
    SUMMARY_LOWEST_UP,    // the least z of the body's z axis
    SUMMARY_IS_OVER,      // 1 while its top points down
    SUMMARY_OVER_COUNT,   // steps in which it does
    SUMMARY_LATE_TURNS,   // times that it turns over in the last half
    SUMMARY_LATE_UPRIGHT, // steps of the last quarter in which it is not over
    SUMMARY_FLOWN_COUNT,  // steps with a known wet volume
    SUMMARY_DRY_COUNT,
    SUMMARY_BOUNCE,  // 1 once it has fallen, and 2 once it has then stopped falling
    SUMMARY_REBOUND, // m, the highest since
    SUMMARY_PEAK_HEAVE_ERROR,
    SUMMARY_PEAK_TILT_ERROR,
    SUMMARY_UNSETTLED, // the last step at which the heave is far from its end, from 1; or else 0
    SUMMARY_ORIGIN,    // the first values of the present quarter
    // Each sum is in three parts: its latest terms, the earlier ones, and what rounding took.
    SUMMARY_LATEST = SUMMARY_ORIGIN + 10,
    SUMMARY_EARLIER = SUMMARY_LATEST + SUM_SIZE,
    SUMMARY_ROUNDING = SUMMARY_EARLIER + SUM_SIZE,
    SUMMARY_THIRD_QUARTER = SUMMARY_ROUNDING + SUM_SIZE,
    SUMMARY_SWINGS = SUMMARY_THIRD_QUARTER + QUARTER_SIZE, // of the present quarter
    SUMMARY_EARLY_SWINGS = SUMMARY_SWINGS + SWING_SIZE,    // of the second
    SUMMARY_RESULT_SIZE = SUMMARY_EARLY_SWINGS + SWING_SIZE,

    SUMMARY_IS_DONE = SUMMARY_RESULT_SIZE, // 1 once the results are copied out
    SUMMARY_VELOCITY,                      // This and the next two are of the step before.
    SUMMARY_ACCELERATION = SUMMARY_VELOCITY + 3,
    SUMMARY_INTERVAL = SUMMARY_ACCELERATION + 3,
    SUMMARY_TURNS,                      // rad, about the body's axes in this quarter
    SUMMARY_TROUGH = SUMMARY_TURNS + 3, // the least of each swinging motion in this quarter
    SUMMARY_CREST = SUMMARY_TROUGH + 6,

    // The host sets the rest. First come the steps at which things start or end, from 0.
    SUMMARY_SECOND_QUARTER_STEP = SUMMARY_CREST + 6,
    SUMMARY_HALF_STEP,
    SUMMARY_LAST_QUARTER_STEP,
    SUMMARY_JERK_STEP,
    SUMMARY_LAST_STEP,
    SUMMARY_MAX_ENERGY, // J; beyond it the run has blown up
    SUMMARY_TOP,        // This and the next two are as in realtime/summary.h.
    SUMMARY_RIGHTED = SUMMARY_TOP + 3,
    SUMMARY_FREE = SUMMARY_RIGHTED + 6,
    SUMMARY_SIZE = SUMMARY_FREE + 6
};

// A hull's settings are these fields for MAX_SLICES slices of its triangles, and then each
// triangle's inward normal, twice its area long. With q measured from the middle of their box and n
// their inward normal, the moments are 24 ∫ n dA times 1, q and q qᵀ.
enum SliceField {
    SLICE_MIDDLE = 0, // m, in the frame of the sample points
    SLICE_HALF_SIDES = 3,
    SLICE_MOMENTS = 6, // ten vectors, for 1, x, y, z, xx, yy, zz, xy, xz and yz
    SLICE_SIZE = SLICE_MOMENTS + 30
};

// The kernels have no code for REMEDY_LOOKAHEAD, which is only an extra row of the schedule.
enum Remedy {
    REMEDY_NONE,
    REMEDY_LOOKAHEAD,
    REMEDY_EXTRAPOLATE,
    REMEDY_LINEARIZE,
    REMEDY_PASSIVITY
};
enum PassivityField {
    PASSIVITY_DEBT,  // J, invented and not yet taken back
    PASSIVITY_POWER, // W, that was being invented when the readback in use was requested
    PASSIVITY_SLOTS  // W, the same for each slot of the delay line
};
// What `linearize` keeps of an element: ∂lift/∂depth, ∂drag/∂velocity, and where they were taken.
enum LinearField {
    LINEAR_STIFFNESS,
    LINEAR_SIDEWAYS,
    LINEAR_UPWARD,
    LINEAR_HEIGHT,
    LINEAR_SLIP,
    LINEAR_SIZE = LINEAR_SLIP + 3
};
// For a law that stores wrenches, `linearize` keeps the state, and then a column of derivatives for
// heave, roll, pitch and each of the six velocities.
enum { LINEAR_POSES = 3, LINEAR_VARIABLES = 9 };

// A water of layers, or with a current, also has a table of ints. It holds these fields, and then
// an entry for each flow and each layer.
enum TableField { TABLE_FLOW_COUNT, TABLE_LAYER_COUNT, TABLE_ENTRIES };

enum EntryField {
    ENTRY_COLUMNS, // For a layer of waves, this is their number.
    ENTRY_ROWS,    // 0 for a layer of waves
    ENTRY_TILES,
    ENTRY_FLOW,    // the entry that carries this layer, or −1
    ENTRY_TEXELS,  // offset in the texels
    ENTRY_NUMBERS, // offset in the water's buffer, of its waves or its GridField values
    ENTRY_TIMING, // offset in the timing, of its phases, its FramesField values, or two PhaseFields
    ENTRY_SIZE
};

enum GridField { GRID_ORIGIN_X, GRID_PER_METER_X, GRID_ORIGIN_Y, GRID_PER_METER_Y };
// A texture is blended from two frames: their numbers, the second one's share, and its rate (1/s).
enum FramesField { FRAMES_FIRST, FRAMES_SECOND, FRAMES_BLEND, FRAMES_RATE, FRAMES_SIZE };
// One phase of a flow: how long it has been carried (s), its weight, and that weight's rate (1/s).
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

// These size the slices of step/sums.h. Changing either number changes the last bits of results.
enum { SMALLEST_SLICE = 16, MAX_SLICES = 128 };
enum { TERMS_SIZE = 17 }; // the number of reals in a Terms

// The kernels never see READBACK_TEXTURE. The schedule turns it into requests for old heights.
enum ReadbackMode {
    READBACK_NONE,
    READBACK_HEIGHT,
    READBACK_BUOYANCY,
    READBACK_FORCE,
    READBACK_TEXTURE
};

// step/damping.h and step/engine.h describe these.
enum DampingForm { DAMPING_LINEAR, DAMPING_IMPLICIT, DAMPING_POWER };
enum DampingOrder { DAMPING_BEFORE_FORCES, DAMPING_AFTER_FORCES, DAMPING_AFTER_MOVE };
enum Gyroscopic {
    GYROSCOPIC_NONE,
    GYROSCOPIC_EXPLICIT,
    GYROSCOPIC_IMPLICIT,
    GYROSCOPIC_CONSERVING
};

enum FrameTask { TASK_TRAJECTORY, TASK_GROWTH, TASK_VOLUME, TASK_SUMMARY };
enum WaterQuantity { QUANTITY_HEIGHT, QUANTITY_NORMAL, QUANTITY_VELOCITY, QUANTITY_DISPLACEMENT };
enum Iterations { TO_TOLERANCE = -1 };

// What all runs of a batch share. Each field has four bytes, so that host and device agree on them.
struct Layout {
    int task;          // a FrameTask
    int readback_mode; // a ReadbackMode
    int remedy;        // a Remedy
    int iterations;    // of the height query, or TO_TOLERANCE
    int wave_count;
    int timing_size; // the numbers of the water's timing in each row
    int point_count;
    int placed_count;   // The first so many points are placed in the world.
    int height_count;   // The water is sampled over this many points, which come first.
    int sample_count;   // those samples, and any around them for slopes
    int velocity_count; // The water's velocity is sampled too, over this many of the first points.
    int cell_count;     // triangles or tetrahedra
    int term_count;     // the cells, or else the points; see step/sums.h
    int slice_size;
    int all_or_nothing;
    int gyroscopic;    // a Gyroscopic
    int damping_form;  // a DampingForm
    int damping_order; // a DampingOrder
    int solver_substeps;
    float max_spin;     // rad/s; 0 for no cap
    float max_turn;     // rad in one step; likewise
    int is_engine_step; // step/engine.h takes the step
    int state_delay;    // steps
    int lags_added_mass;
    int has_pontoon_drag; // A lift along the surface's normal sets this too.
    int has_own_forces;
    int locked;          // a bit for each Motion that keeps its velocity
    int station_count;   // 0 unless the body feels the water move
    int takes_orbits;    // The sampled velocities are those of circular orbits, whatever the chop.
    int host_samples;    // The host samples the water.
    int is_general_step; // 0 for one semi-implicit step a frame, with only lift and linear drag in
                         // still water
    int is_one_pass;     // step/one_pass.h takes the forces, in place of step/frame.h
    int is_flat;         // The water has no waves.
    int needs_ledger;    // Without it, the energy leaves out buoyancy, and the works are not right.
    int summary_parts;   // SummaryPart flags
    int heave_count;     // the steps whose heave is kept for SUMMARIZES_SETTLING
    int block_count;     // of realtime/dry_blocks.h

    // These are offsets into a run's buffer.
    int arms;           // m, 3 per point: from the center of mass, in world axes
    int world_x;        // m, per sample
    int world_y;        // m, per sample
    int heights;        // m, per sample: the water there
    int velocities;     // m/s, directly after the heights: every x, then every y, then every z
    int buoyancy;       // in the force law's own form
    int drag;           // in the law's own form too, directly after the buoyancy
    int readback;       // the start of what a readback carries: heights, or derivatives and forces
    int rest_readback;  // in a growth run, the readback of the body at rest
    int delay_line;     // slot_count readbacks
    int slot_scales;    // in a growth run, a scale for each slot, and then the one that was fetched
    int remedy_room;    // the earlier readback for `extrapolate`, or the PassivityField values
    int stages;         // two states, kept between the stages of a step
    int added_mass;     // the MatrixField values; 0 if there are none
    int wet_damping;    // the six linear terms of Damping, and the six quadratic; likewise
    int moving_water;   // the MovingWaterField values
    int carriage;       // the CarriageField values
    int memory;         // what is kept between steps: any lagged acceleration, and the next two
    int old_states;     // those at the start of the last state_delay steps, the oldest first
    int law_memory;     // two tracks of TrackField values
    int rest_memory;    // in a growth run, the memory of the body at rest
    int callback_state; // the state of the row that calls back
    int callbacks;      // callback_count entries of CallbackField values
    int own_phases;     // of the waves, where the lanes follow different clocks
    int summary;        // the SummaryField values, and then the record of the latest row

    int readback_size;
    int slot_count;
    int memory_size;
    int remembered_size; // of one set of values in the law's memory
    int callback_count;
    int run_size;
    int input_size;
    int record_size;
};
