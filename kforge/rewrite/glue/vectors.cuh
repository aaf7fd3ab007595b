// A row of registers moves to or from memory in the widest pieces that are aligned. The pointer is
// aligned to as many elements as the lowest set bit of kf_bits, and the row starts kf_from later.
template <typename kf_T, int kf_count> struct alignas(sizeof(kf_T) * kf_count) kforge_pack {
    kf_T items[kf_count];
};

template <int kf_bits, int kf_left> struct kforge_piece {
    static constexpr int lowest = kf_bits & -kf_bits;
    static constexpr int fitting = kf_left >= 16  ? 16
                                   : kf_left >= 8 ? 8
                                   : kf_left >= 4 ? 4
                                   : kf_left >= 2 ? 2
                                                  : 1;
    static constexpr int count = lowest < fitting ? lowest : fitting;
};

template <int kf_bits, int kf_from, int kf_done = 0, typename kf_T, int kf_length>
__device__ __forceinline__ void kforge_load(kf_T (&row)[kf_length], const kf_T *pointer)
{
    constexpr int at = kf_from + kf_done;
    constexpr int count =
        kforge_piece<kf_bits | at | 16 / (int)sizeof(kf_T), kf_length - kf_done>::count;
    const kforge_pack<kf_T, count> pack = *(const kforge_pack<kf_T, count> *)(pointer + at);
#pragma unroll
    for (int i = 0; i < count; i++)
        row[kf_done + i] = pack.items[i];
    if constexpr (kf_done + count < kf_length)
        kforge_load<kf_bits, kf_from, kf_done + count>(row, pointer);
}

template <int kf_bits, int kf_from, int kf_done = 0, typename kf_T, int kf_length>
__device__ __forceinline__ void kforge_store(const kf_T (&row)[kf_length], kf_T *pointer)
{
    constexpr int at = kf_from + kf_done;
    constexpr int count =
        kforge_piece<kf_bits | at | 16 / (int)sizeof(kf_T), kf_length - kf_done>::count;
    kforge_pack<kf_T, count> pack;
#pragma unroll
    for (int i = 0; i < count; i++)
        pack.items[i] = row[kf_done + i];
    *(kforge_pack<kf_T, count> *)(pointer + at) = pack;
    if constexpr (kf_done + count < kf_length)
        kforge_store<kf_bits, kf_from, kf_done + count>(row, pointer);
}
