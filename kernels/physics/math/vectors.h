// Vectors, quaternions and 3×3 matrices of reals.

typedef struct {
    real x, y, z;
} Vector;

typedef struct {
    real w;
    Vector axis;
} Quaternion;

typedef struct {
    Vector x, y, z; // rows
} Matrix;

FUNCTION Vector vector_of(real x, real y, real z) {
    const Vector result = {x, y, z};
    return result;
}
FUNCTION Vector splat_vector(GLOBAL const scalar* numbers) {
    return vector_of(splat(numbers[0]), splat(numbers[1]), splat(numbers[2]));
}
FUNCTION Vector zero_vector(void) { return vector_of(zero(), zero(), zero()); }
FUNCTION Vector vec_add(Vector a, Vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
FUNCTION Vector vec_sub(Vector a, Vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }
FUNCTION Vector vec_scale(Vector a, real by) { return vector_of(a.x * by, a.y * by, a.z * by); }
FUNCTION Vector vec_mul(Vector a, Vector b) { return vector_of(a.x * b.x, a.y * b.y, a.z * b.z); }
FUNCTION real vec_dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNCTION Vector vec_abs(Vector a) {
    return vector_of(magnitude(a.x), magnitude(a.y), magnitude(a.z));
}
FUNCTION real length_of(Vector a) { return square_root(vec_dot(a, a)); }
FUNCTION Vector vec_cross(Vector a, Vector b) {
    return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
FUNCTION Vector pick_vector(mask condition, Vector a, Vector b) {
    return vector_of(pick(condition, a.x, b.x), pick(condition, a.y, b.y),
                     pick(condition, a.z, b.z));
}

FUNCTION Vector load_vector(GLOBAL const real* buffer, int index) {
    return vector_of(AT(buffer, index), AT(buffer, index + 1), AT(buffer, index + 2));
}
FUNCTION void store_vector(GLOBAL real* buffer, int index, Vector a) {
    AT(buffer, index) = a.x;
    AT(buffer, index + 1) = a.y;
    AT(buffer, index + 2) = a.z;
}

FUNCTION Vector times(Matrix m, Vector a) {
    return vector_of(vec_dot(m.x, a), vec_dot(m.y, a), vec_dot(m.z, a));
}
FUNCTION Vector transposed_times(Matrix m, Vector a) {
    return vec_add(vec_add(vec_scale(m.x, a.x), vec_scale(m.y, a.y)), vec_scale(m.z, a.z));
}

// Loads a symmetric matrix that is stored as xx yy zz xy xz yz.
FUNCTION Matrix load_symmetric(GLOBAL const real* buffer, int index) {
    const Vector diagonal = load_vector(buffer, index);
    const Vector off = load_vector(buffer, index + 3);
    const Matrix result = {
        {diagonal.x, off.x, off.y}, {off.x, diagonal.y, off.z}, {off.y, off.z, diagonal.z}};
    return result;
}

FUNCTION Quaternion quaternion_of(real w, Vector axis) {
    const Quaternion result = {w, axis};
    return result;
}

FUNCTION Quaternion conjugate(Quaternion q) {
    return quaternion_of(q.w, vec_scale(q.axis, -one()));
}

// The rotation b, then a.
FUNCTION Quaternion product_of(Quaternion a, Quaternion b) {
    const real w = a.w * b.w - vec_dot(a.axis, b.axis);
    const Vector axis =
        vec_add(vec_add(vec_scale(b.axis, a.w), vec_scale(a.axis, b.w)), vec_cross(a.axis, b.axis));
    return quaternion_of(w, axis);
}

FUNCTION Quaternion normalized(Quaternion q) {
    const real shrink = one() / square_root(q.w * q.w + vec_dot(q.axis, q.axis));
    return quaternion_of(q.w * shrink, vec_scale(q.axis, shrink));
}

// The rotation b, then a, scaled back to length 1.
FUNCTION Quaternion composed(Quaternion a, Quaternion b) { return normalized(product_of(a, b)); }

// The exponential map: a turn of |turn| radians about its direction.
FUNCTION Quaternion rotation_by(Vector turn) {
    const real angle = square_root(vec_dot(turn, turn));
    const real half_turns = angle * (NUM(0.5) / TWO_PI);
    const real gain = pick(angle > zero(), sine_of_turns(half_turns) / angle, splat(NUM(0.5)));
    return quaternion_of(cosine_of_turns(half_turns), vec_scale(turn, gain));
}

FUNCTION Matrix rotation_matrix(Quaternion q) {
    const Vector a = q.axis;
    const Vector twice = vec_add(a, a);
    const Vector squares = vec_mul(twice, a);
    const Vector spin = vec_scale(twice, q.w);
    const real xy = twice.x * a.y;
    const real xz = twice.x * a.z;
    const real yz = twice.y * a.z;
    const Matrix result = {{one() - (squares.y + squares.z), xy - spin.z, xz + spin.y},
                           {xy + spin.z, one() - (squares.x + squares.z), yz - spin.x},
                           {xz - spin.y, yz + spin.x, one() - (squares.x + squares.y)}};
    return result;
}
