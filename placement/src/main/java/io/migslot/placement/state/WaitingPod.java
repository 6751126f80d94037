package io.migslot.placement.state;

import io.migslot.core.control.PodRef;
import io.migslot.core.request.GpuRequest;
import java.util.List;

/**
 * A pod that placement has refused.
 *
 * @param nodes those that the scheduler accepted for it
 */
public record WaitingPod(PodRef pod, GpuRequest request, List<String> nodes) {}
