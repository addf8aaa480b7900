#include "realtime/sliced_hull.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "realtime/layout.h"

namespace buoylab::realtime {
namespace {

using Face = decltype(Surface::faces)::value_type;

// A hull floats roughly upright, so a slice that is low for its length is less often at the
// waterline.
constexpr double height_weight = 3;

class Bounds {
  public:
    void add(const Triple& point) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low_[axis] = std::min(low_[axis], point[axis]);
            high_[axis] = std::max(high_[axis], point[axis]);
        }
    }

    [[nodiscard]] Box box(const Triple& origin = {}) const {
        Box box;
        for (std::size_t axis = 0; axis < 3 && low_[0] <= high_[0]; ++axis) {
            box.middle[axis] = (low_[axis] + high_[axis]) / 2 - origin[axis];
            box.half_sides[axis] = (high_[axis] - low_[axis]) / 2;
        }
        return box;
    }

  private:
    static constexpr double far = std::numeric_limits<double>::infinity();
    Triple low_{far, far, far}, high_{-far, -far, -far};
};

struct PlacedFace {
    Triple center;
    std::size_t index;
};

// Halves the faces across their longest side, again and again, at the ends of slices. Ties go by
// index, so the order is the same with every standard library.
void put_in_order(std::span<PlacedFace> faces, std::size_t slice_size) {
    if (faces.size() <= 2) {
        std::ranges::sort(faces, {}, &PlacedFace::index);
        return;
    }
    Bounds bounds;
    for (const PlacedFace& face : faces) {
        bounds.add(face.center);
    }
    Triple sides = bounds.box().half_sides;
    sides[2] *= height_weight;
    const auto axis = std::ranges::max_element(sides) - sides.begin();
    const std::size_t unit = faces.size() > slice_size ? slice_size : 1;
    const std::size_t half = (faces.size() + unit - 1) / unit / 2 * unit;
    std::ranges::nth_element(
        faces, faces.begin() + static_cast<std::ptrdiff_t>(half), {},
        [axis](const auto& face) { return std::pair(face.center[axis], face.index); });
    put_in_order(faces.first(half), slice_size);
    put_in_order(faces.subspan(half), slice_size);
}

Surface in_spatial_order(const Surface& surface) {
    std::vector<PlacedFace> order(surface.faces.size());
    for (std::size_t index = 0; index < order.size(); ++index) {
        order[index].index = index;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const auto corner : surface.faces[index]) {
                order[index].center[axis] += surface.vertices[corner][axis] / 3;
            }
        }
    }
    put_in_order(order, slice_size_of(order.size()));

    Surface ordered;
    std::vector<int> numbers(surface.vertices.size(), -1);
    for (const PlacedFace& placed : order) {
        for (auto& corner : ordered.faces.emplace_back(surface.faces[placed.index])) {
            if (numbers[corner] < 0) {
                numbers[corner] = static_cast<int>(ordered.vertices.size());
                ordered.vertices.push_back(surface.vertices[corner]);
            }
            corner = numbers[corner];
        }
    }
    return ordered;
}

// It is twice the area long.
Triple inward_normal(const Triple& a, const Triple& b, const Triple& c) {
    Triple inward{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t u = (axis + 1) % 3;
        const std::size_t v = (axis + 2) % 3;
        inward[axis] = (c[u] - a[u]) * (b[v] - a[v]) - (b[u] - a[u]) * (c[v] - a[v]);
    }
    return inward;
}

// Over a triangle of area A, ∫ f g dA = A (Σ fᵢ gᵢ + Σ fᵢ Σ gᵢ) / 12 for linear f and g.
void add_moments(const std::array<Triple, 3>& corners, double* moments) {
    constexpr std::array<std::pair<int, int>, 10> factors{
        {{3, 3}, {0, 3}, {1, 3}, {2, 3}, {0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
    const auto value = [](const Triple& corner, int axis) { return axis < 3 ? corner[axis] : 1; };
    const auto& [a, b, c] = corners;
    const Triple inward = inward_normal(a, b, c);
    for (const auto& [f, g] : factors) {
        double integral =
            (value(a, f) + value(b, f) + value(c, f)) * (value(a, g) + value(b, g) + value(c, g));
        for (const Triple& corner : corners) {
            integral += value(corner, f) * value(corner, g);
        }
        for (const double part : inward) {
            *moments++ += part * integral;
        }
    }
}

std::array<double, SLICE_SIZE> slice_fields(const Surface& surface, std::span<const Face> faces,
                                            const Triple& origin) {
    Bounds bounds;
    for (const Face& face : faces) {
        for (const auto corner : face) {
            bounds.add(surface.vertices[corner]);
        }
    }
    std::array<double, SLICE_SIZE> fields{};
    std::ranges::copy(bounds.box(origin).middle, &fields[SLICE_MIDDLE]);
    const Box box = bounds.box();
    std::ranges::copy(box.half_sides, &fields[SLICE_HALF_SIDES]);
    for (const Face& face : faces) {
        std::array<Triple, 3> corners{};
        for (std::size_t place = 0; place < 9; ++place) {
            corners[place / 3][place % 3] =
                surface.vertices[face[place / 3]][place % 3] - box.middle[place % 3];
        }
        add_moments(corners, &fields[SLICE_MOMENTS]);
    }
    return fields;
}

SlicedHull slice(const Surface& given) {
    SlicedHull hull{in_spatial_order(given), {}, {}};
    const Surface& surface = hull.surface;
    const Triple origin = box_around(surface.vertices).middle;
    const std::span faces(surface.faces);
    const std::size_t size = slice_size_of(faces.size());
    for (std::size_t first = 0; first < faces.size(); first += size) {
        const auto fields = slice_fields(
            surface, faces.subspan(first, std::min(size, faces.size() - first)), origin);
        hull.settings.insert(hull.settings.end(), fields.begin(), fields.end());
    }
    hull.settings.resize(std::size_t{MAX_SLICES} * SLICE_SIZE);
    for (const auto& [a, b, c] : faces) {
        const Triple inward =
            inward_normal(surface.vertices[a], surface.vertices[b], surface.vertices[c]);
        hull.settings.insert(hull.settings.end(), inward.begin(), inward.end());
    }

    std::vector<Bounds> blocks((surface.vertices.size() + block_size - 1) / block_size);
    for (const Face& face : faces) {
        for (const auto touching : face) {
            for (const auto corner : face) {
                blocks[touching / block_size].add(surface.vertices[corner]);
            }
        }
    }
    for (const Bounds& bounds : blocks) {
        hull.blocks.push_back(bounds.box(origin));
    }
    return hull;
}

} // namespace

Box box_around(std::span<const Triple> points) {
    Bounds bounds;
    for (const Triple& point : points) {
        bounds.add(point);
    }
    return bounds.box();
}

std::size_t slice_size_of(std::size_t term_count) {
    return std::max<std::size_t>(SMALLEST_SLICE, (term_count + MAX_SLICES - 1) / MAX_SLICES);
}

std::shared_ptr<const SlicedHull> sliced(const std::shared_ptr<const Buoyancy>& buoyancy) {
    static std::mutex mutex;
    static std::map<std::weak_ptr<const Buoyancy>, std::shared_ptr<const SlicedHull>,
                    std::owner_less<>>
        known;
    const std::scoped_lock lock(mutex);
    std::erase_if(known, [](const auto& entry) { return entry.first.expired(); });
    auto& hull = known[buoyancy];
    if (!hull) {
        hull = std::make_shared<SlicedHull>(slice(std::get<Hull>(buoyancy->law).surface));
    }
    return hull;
}

} // namespace buoylab::realtime
