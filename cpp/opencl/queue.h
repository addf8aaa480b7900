#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/interrupt.h"
#include "opencl/device.h"
#include "opencl/work.h"

namespace buoylab::opencl {

// An in-order queue for one thread. Transfers block, except those named `start`, whose caller must
// keep the host's memory until they are done.
class Queue {
  public:
    explicit Queue(Device& device)
        : device_(device),
          queue_(create<decltype(queue_)>("clCreateCommandQueue", clCreateCommandQueue,
                                          device.context(), device.id(),
                                          cl_command_queue_properties{0})) {}

    template <class Item>
    [[nodiscard]] Buffer allocate(std::size_t count, const Item* content = nullptr) const {
        const std::size_t bytes = std::max<std::size_t>(count, 1) * sizeof(Item); // none is empty
        if (bytes > device_.info().largest_buffer) {
            throw std::invalid_argument("this needs a buffer of " +
                                        std::to_string((bytes + 1023) / 1024) + " KiB, but " +
                                        device_.info().name + " allows " +
                                        std::to_string(device_.info().largest_buffer / 1024) +
                                        " KiB. Use fewer bodies, a coarser mesh, a shorter delay "
                                        "or smaller textures, or backend=\"cpu\"");
        }
        const cl_mem_flags flags =
            CL_MEM_READ_WRITE | (content == nullptr ? 0 : CL_MEM_COPY_HOST_PTR);
        return create<Buffer>("clCreateBuffer", clCreateBuffer, device_.context(), flags, bytes,
                              const_cast<Item*>(content)); // it is only read
    }

    template <class Item> [[nodiscard]] Buffer upload(const std::vector<Item>& items) const {
        return allocate<Item>(items.size(), items.empty() ? nullptr : items.data());
    }

    template <class Item> void write(const Buffer& buffer, const std::vector<Item>& items) const {
        if (!items.empty()) {
            check(clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_TRUE, 0,
                                       items.size() * sizeof(Item), items.data(), 0, nullptr,
                                       nullptr),
                  "clEnqueueWriteBuffer");
        }
    }

    template <class Item> void read(const Buffer& buffer, std::vector<Item>& items) const {
        if (!items.empty()) { // OpenCL 1.2 refuses a transfer of nothing
            check(clEnqueueReadBuffer(queue_.get(), buffer.get(), CL_TRUE, 0,
                                      items.size() * sizeof(Item), items.data(), 0, nullptr,
                                      nullptr),
                  "clEnqueueReadBuffer");
        }
    }

    template <class Item>
    void start_write(const Buffer& buffer, const std::vector<Item>& items, std::size_t first,
                     std::size_t count) const {
        check(clEnqueueWriteBuffer(queue_.get(), buffer.get(), CL_FALSE, first * sizeof(Item),
                                   count * sizeof(Item), &items[first], 0, nullptr, nullptr),
              "clEnqueueWriteBuffer");
    }

    template <class Item>
    [[nodiscard]] Event start_read(const Buffer& buffer, std::vector<Item>& items,
                                   std::size_t first, std::size_t count) const {
        cl_event event = nullptr;
        check(clEnqueueReadBuffer(queue_.get(), buffer.get(), CL_FALSE, first * sizeof(Item),
                                  count * sizeof(Item), &items[first], 0, nullptr, &event),
              "clEnqueueReadBuffer");
        return Event(event);
    }

    void flush() const { check(clFlush(queue_.get()), "clFlush"); }
    void drain() const noexcept { clFinish(queue_.get()); }
    void finish() const { check(clFinish(queue_.get()), "clFinish"); }

    // One launch. Unless the kernel's own limit allows `group_size`, it must be a power of two,
    // and the kernel must not care about its work-groups.
    template <class... Arguments>
    void launch(const Kernel& kernel, std::size_t groups, std::size_t group_size,
                const Arguments&... arguments) const {
        cl_uint index = 0;
        (set_argument(kernel, index++, arguments), ...);
        const std::size_t items = groups * group_size;
        if (const std::size_t limit = device_.largest_group(kernel); group_size > limit) {
            group_size = std::bit_floor(limit);
        }
        check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 1, nullptr, &items, &group_size, 0,
                                     nullptr, nullptr),
              "clEnqueueNDRangeKernel");
    }

    // Launches of a kernel whose first argument is its first work-item. Given a checkpoint, this
    // waits for each but the last and calls it.
    template <class... Arguments>
    void cover(const Launches& grid, const Checkpoint& checkpoint, const Kernel& kernel,
               const Arguments&... arguments) const {
        if (grid.groups * grid.group_size > UINT32_MAX) {
            throw std::invalid_argument("a device can take 2³² points at once");
        }
        for (std::size_t first = 0; first < grid.groups; first += grid.groups_per_launch) {
            if (first > 0 && checkpoint) {
                finish();
                checkpoint();
            }
            launch(kernel, std::min(grid.groups_per_launch, grid.groups - first), grid.group_size,
                   static_cast<cl_uint>(first * grid.group_size), arguments...);
            flush(); // a watchdog times all that the driver submits together
        }
    }

  private:
    template <class Value>
    static void set_argument(const Kernel& kernel, cl_uint index, const Value& value) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
        check(clSetKernelArg(kernel.get(), index, sizeof(Value), static_cast<const void*>(&value)),
              "clSetKernelArg");
    }
    static void set_argument(const Kernel& kernel, cl_uint index, const Buffer& buffer) {
        set_argument(kernel, index, buffer.get());
    }

    Device& device_;
    Owned<cl_command_queue, clReleaseCommandQueue> queue_;
};

} // namespace buoylab::opencl
