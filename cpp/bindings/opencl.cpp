// The module buoylab._opencl, which runs the kernels on a device.

#include "bindings/bindings.h"
#include "opencl/api.h"
#include "opencl/backend.h"
#include "opencl/devices.h"
#include "opencl/sources.h"

PYBIND11_MODULE(_opencl, module) {
    using namespace buoylab::bindings;
    using namespace buoylab::opencl;

    py::module_::import("buoylab._core"); // it defines Backend

    py::class_<DeviceInfo>(module, "DeviceInfo")
        .def_readonly("name", &DeviceInfo::name)
        .def_readonly("platform", &DeviceInfo::platform)
        .def_readonly("kind", &DeviceInfo::kind)
        .def_readonly("has_float64", &DeviceInfo::has_float64)
        .def_readonly("largest_buffer", &DeviceInfo::largest_buffer)
        .def_readonly("language", &DeviceInfo::language)
        .def_readonly("has_ieee_floats", &DeviceInfo::has_ieee_floats)
        .def_readonly("has_our_byte_order", &DeviceInfo::has_our_byte_order);

    module.def(
        "list_devices",
        [](const py::function& address_of) {
            link_functions(
                [&](const char* name) { return address_of(name).cast<std::uintptr_t>(); });
            const py::gil_scoped_release released;
            return list_devices();
        },
        "address_of"_a);
    using Sizes = std::vector<std::size_t>;
    py::class_<Tuning>(module, "Tuning")
        .def(py::init())
        .def_readwrite("shaped_for_gpu", &Tuning::shaped_for_gpu)
        .def_readwrite("lanes", &Tuning::lanes)
        .def_readwrite("launch_work", &Tuning::launch_work)
        .def_readwrite("min_partition_slices", &Tuning::min_partition_slices)
        .def_readwrite("compute_units", &Tuning::compute_units)
        .def("skip_launches",
             [](Tuning& tuning) { tuning.skipped_launches = std::make_shared<Sizes>(); })
        .def_property_readonly("skipped_launches", [](const Tuning& tuning) {
            return tuning.skipped_launches ? *tuning.skipped_launches : Sizes{};
        });
    module.def("device_backend", &device_backend, "device"_a, "tuning"_a);
    module.def("gpu_programs", &gpu_programs, "float64"_a);
    module.def("explained", &explained, "status"_a);
}
