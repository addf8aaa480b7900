#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>

#include "model/body.h"

namespace buoylab::reference {

using Eigen::Matrix2d;
using Eigen::Matrix3d;
using Eigen::Quaterniond;
using Eigen::Vector2d;
using Eigen::Vector3d;
using Vector6d = Eigen::Matrix<double, 6, 1>;
using Matrix6d = Eigen::Matrix<double, 6, 6>;

inline Vector3d to_vector(const Triple& triple) { return {triple[0], triple[1], triple[2]}; }
inline Triple to_triple(const Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

inline Quaterniond to_quaternion(const std::array<double, 4>& wxyz) {
    return {wxyz[0], wxyz[1], wxyz[2], wxyz[3]};
}

inline Matrix6d to_matrix(const Matrix6& rows) {
    Matrix6d matrix;
    for (int row = 0; row < 6; ++row) {
        matrix.row(row) = Vector6d(rows[row].data());
    }
    return matrix;
}

inline Matrix3d inertia_of(const Body& body) {
    Matrix3d inertia;
    inertia << to_vector(body.inertia[0]), to_vector(body.inertia[1]), to_vector(body.inertia[2]);
    return inertia;
}

} // namespace buoylab::reference
