#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

#include "model/interrupt.h"

namespace buoylab::bindings {

namespace py = pybind11;
using namespace py::literals;

template <class Item> using Array = py::array_t<Item, py::array::c_style | py::array::forcecast>;

template <class Item> std::span<const Item> view_of(const Array<Item>& array) {
    return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Item> std::span<Item> room_in(Array<Item>& array) {
    return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

inline void require(bool condition, const char* message) {
    if (!condition) {
        throw std::invalid_argument(message);
    }
}

// Each row of the array becomes one Row, a struct of nothing but Items.
template <class Row, class Item> std::vector<Row> rows_of(const Array<Item>& array) {
    require(array.ndim() == 2 && array.shape(1) * sizeof(Item) == sizeof(Row),
            "an array has the wrong number of columns");
    std::vector<Row> rows(array.shape(0));
    if (!rows.empty()) {
        std::memcpy(static_cast<void*>(rows.data()), array.data(), rows.size() * sizeof(Row));
    }
    return rows;
}

// For loops that run without the GIL. Now and then it lets Python handle Ctrl-C, and calls `poll`,
// through which a worker thread, which gets no signals, can be stopped.
inline Checkpoint python_checkpoint(const py::function& poll) {
    using Clock = std::chrono::steady_clock;
    constexpr auto interval = std::chrono::milliseconds(50);
    return [poll = py::handle(poll), due = Clock::now() + interval, interval]() mutable {
        if (Clock::now() < due) {
            return;
        }
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) {
            throw py::error_already_set();
        }
        poll();
        due = Clock::now() + interval;
    };
}

void bind_enums(py::module_& module);
void bind_schedule(py::module_& module);
void bind_shader(py::module_& module);
void bind_water(py::module_& module);
void bind_loads(py::module_& module);
void bind_model(py::module_& module);
void bind_realtime(py::module_& module);
void bind_reference(py::module_& module);
void bind_seakeeping(py::module_& module);
void bind_summary(py::module_& module);
void bind_volume(py::module_& module);

} // namespace buoylab::bindings
