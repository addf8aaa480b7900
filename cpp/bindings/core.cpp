// The module buoylab._core. Its types are in python/buoylab/_core.pyi.

#include "bindings/bindings.h"

PYBIND11_MODULE(_core, module) {
    buoylab::bindings::bind_enums(module);
    buoylab::bindings::bind_shader(module);
    buoylab::bindings::bind_water(module);
    buoylab::bindings::bind_model(module);
    buoylab::bindings::bind_summary(module);
    buoylab::bindings::bind_realtime(module);
    buoylab::bindings::bind_schedule(module);
    buoylab::bindings::bind_reference(module);
    buoylab::bindings::bind_loads(module);
    buoylab::bindings::bind_seakeeping(module);
    buoylab::bindings::bind_volume(module);
}
