// A point is what one thread of the reference did. Each block now takes a tile of points.
struct kforge_point {
    int x, y, z;
};

// The points from `low` to just before `high`.
struct kforge_box {
    kforge_point low, high;
};

__host__ __device__ inline bool kforge_holds(kforge_box box, kforge_point p)
{
    return p.x >= box.low.x && p.x < box.high.x && p.y >= box.low.y && p.y < box.high.y &&
           p.z >= box.low.z && p.z < box.high.z;
}

__host__ __device__ inline long long kforge_border_size(kforge_point end, kforge_box inner)
{
    const kforge_point low = inner.low, high = inner.high;
    return (long long)end.x * end.y * end.z -
           (long long)(high.x - low.x) * (high.y - low.y) * (high.z - low.z);
}

__host__ __device__ inline int kforge_within(long long value, int low, int high)
{
    return value < low ? low : value > high ? high : (int)value;
}

__host__ __device__ inline kforge_point kforge_at(long long x, long long y, long long z)
{
    const int most = 0x7fffffff;
    return {kforge_within(x, 0, most), kforge_within(y, 0, most), kforge_within(z, 0, most)};
}

// Counts from 0, with a gap from `low` to `high`.
__host__ __device__ inline int kforge_skipping(long long at, int low, int high)
{
    return (int)(at < low ? at : at + (high - low));
}

// Numbers the points up to `end` that lie outside `inner`: whole planes, then rows, then their
// ends.
__host__ __device__ inline kforge_point kforge_border_point(kforge_point end, kforge_box inner,
                                                            long long at)
{
    const kforge_point low = inner.low, high = inner.high;
    const int planes = high.z - low.z, rows = high.y - low.y;
    const int other_rows = end.y - rows, other_columns = end.x - (high.x - low.x);
    const long long in_planes = (long long)(end.z - planes) * end.y * end.x;
    const long long in_rows = (long long)planes * other_rows * end.x;
    const bool plane = at < in_planes, row = at < in_planes + in_rows;
    at -= plane ? 0 : row ? in_planes : in_planes + in_rows;
    const int width = max(row ? end.x : other_columns, 1);
    const int height = max(plane ? end.y : row ? other_rows : rows, 1);
    const long long line = at / width, layer = line / height;
    const int x = (int)(at - line * width), y = (int)(line - layer * height);
    return {row ? x : kforge_skipping(x, low.x, high.x),
            plane ? y
            : row ? kforge_skipping(y, low.y, high.y)
                  : low.y + y,
            plane ? kforge_skipping(layer, low.z, high.z) : low.z + (int)layer};
}

// A group of kf_lanes threads takes kf_items_x by kf_items_y points, and a block has up to
// kf_across groups along x. With kf_spread, a group's points along x lie a row of groups apart.
// With kf_apart, neighbouring threads are of different groups.
template <int kf_threads, int kf_across, int kf_lanes, int kf_items_x, int kf_items_y,
          bool kf_spread, bool kf_apart>
struct kforge_tiling {
    static constexpr int threads = kf_lanes > (kf_apart ? kf_threads : 32) ? kf_lanes : kf_threads;
    static constexpr int groups = threads / kf_lanes;
    static constexpr int across = kf_across < groups ? kf_across : groups;
    static constexpr int step = kf_spread ? across : 1;
    static constexpr unsigned width = across * kf_items_x, height = groups / across * kf_items_y;

    static __host__ __device__ unsigned columns(kforge_point end)
    {
        return end.x ? (end.x + width - 1) / width : 1;
    }

    static __host__ __device__ unsigned rows(kforge_point end)
    {
        return end.y ? (end.y + height - 1) / height : 1;
    }

    static __host__ __device__ unsigned tiles(kforge_point end)
    {
        return columns(end) * rows(end) * (end.z ? end.z : 1);
    }

    static __host__ __device__ kforge_point first(kforge_point end, unsigned tile, unsigned thread)
    {
        const unsigned group = kf_apart ? thread % groups : thread % threads / kf_lanes;
        const unsigned line = end.y > 1 || end.z > 1 ? tile / columns(end) : 0;
        const unsigned layer = end.z > 1 ? line / rows(end) : 0;
        return {(int)((tile - line * columns(end)) * width +
                      group % across * (kf_spread ? 1 : kf_items_x)),
                (int)((line - layer * rows(end)) * height + group / across * kf_items_y),
                (int)layer};
    }

    // The part of a box that is made of whole groups' points.
    static __host__ __device__ kforge_box whole(kforge_point end, kforge_point low,
                                                kforge_point high)
    {
        constexpr int x = step * kf_items_x, y = kf_items_y;
        high = {min(high.x, end.x) / x * x, min(high.y, end.y) / y * y, min(high.z, end.z)};
        low = {(min(low.x, high.x) + x - 1) / x * x, (min(low.y, high.y) + y - 1) / y * y,
               min(low.z, high.z)};
        return {low, high};
    }
};
