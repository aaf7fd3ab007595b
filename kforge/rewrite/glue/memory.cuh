// Owns scratch memory, which goes back to the pool after the work that is queued by then.
struct kf_memory {
    void *data = nullptr;
    cudaStream_t stream;

    explicit kf_memory(cudaStream_t stream) : stream(stream)
    {
    }

    kf_memory(const kf_memory &) = delete;

    ~kf_memory()
    {
        if (data)
            cudaFreeAsync(data, stream);
    }
};

template <typename T> static cudaError_t kf_allocate(T **pointer, size_t bytes, kf_memory *owner)
{
    const cudaError_t status = allocate_scratch(&owner->data, bytes ? bytes : 1, owner->stream);
    *pointer = static_cast<T *>(owner->data);
    return status;
}
