// Makes later work on the stream kf_after wait for what is now queued on kf_before.
static cudaError_t kf_order_streams(cudaStream_t kf_before, cudaStream_t kf_after)
{
    if (kf_before == kf_after)
        return cudaSuccess;
    cudaEvent_t kf_event;
    cudaError_t kf_status = cudaEventCreateWithFlags(&kf_event, cudaEventDisableTiming);
    if (kf_status != cudaSuccess)
        return kf_status;
    kf_status = cudaEventRecord(kf_event, kf_before);
    if (kf_status == cudaSuccess)
        kf_status = cudaStreamWaitEvent(kf_after, kf_event, 0);
    cudaEventDestroy(kf_event);
    return kf_status;
}
