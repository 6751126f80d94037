package io.migslot.executor.delivery;

import java.util.List;

/**
 * What the kubelet is to add to one container.
 *
 * @param visibleDevices always set, so that the image's own value never counts
 * @param nullMounts where to mount the host's {@code /dev/null}
 */
public record Parcel(String visibleDevices, List<String> nullMounts, List<String> cdiDevices) {}
