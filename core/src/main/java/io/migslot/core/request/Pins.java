package io.migslot.core.request;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The devices that a pod names.
 *
 * @param instances each {@code MIG-<uuid>} or {@code MIG-GPU-<uuid>/<gi>/<ci>}, in the order in
 *     which the pod's containers get them
 * @param resources the resource name under which each instance is asked for
 * @param gpu the physical GPU that all the pod's devices must be on
 */
public record Pins(List<String> instances, List<String> resources, @Nullable String gpu) {
  public static final Pins NONE = new Pins(List.of(), List.of(), null);

  public Pins {
    instances = List.copyOf(instances);
    resources = List.copyOf(resources);
  }

  public boolean any() {
    return !instances.isEmpty() || gpu != null;
  }

  /** The form that drivers before R470 used, and that people still copy from old guides. */
  public static String slashForm(String gpuUuid, String ids) {
    return "MIG-" + gpuUuid + "/" + ids;
  }
}
