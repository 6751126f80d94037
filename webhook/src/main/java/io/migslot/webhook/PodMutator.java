package io.migslot.webhook;

import io.migslot.core.Names;
import io.migslot.core.request.GpuRequest;
import io.migslot.core.request.InvalidRequestException;
import io.migslot.core.request.RequestParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides what becomes of a pod. Pure, and a second pass over its output changes nothing. */
final class PodMutator {
  private PodMutator() {}

  /**
   * @param before the stored pod, for an update
   * @param namespaceIgnored whether the pod's namespace has the ignore label
   */
  static Verdict review(ObjectNode pod, @Nullable JsonNode before, boolean namespaceIgnored) {
    try {
      return before == null ? create(pod, namespaceIgnored) : update(pod, before);
    } catch (InvalidRequestException e) {
      return new Verdict.Refuse(String.valueOf(e.getMessage()));
    }
  }

  private static Verdict create(ObjectNode pod, boolean namespaceIgnored) {
    boolean ignored =
        namespaceIgnored
            || pod.at("/metadata/labels").path(Names.IGNORE).asString("").equals("true");
    if (ignored || !Set.of("", "default-scheduler", Names.SCHEDULER).contains(scheduler(pod))) {
      return keepOff(pod);
    }
    var request = RequestParser.parse(pod);
    if (request.devices().isEmpty()) return unchanged(pod);
    if (pod.at("/spec/nodeName").asString("").isEmpty()) {
      var edit = new PodEdit(pod);
      // In a copy of a running pod, the report is about that other pod.
      edit.removeAnnotation(Names.DEVICES);
      return serve(edit, request);
    }
    if (request.asksForMig() || request.pinned()) {
      return new Verdict.Refuse(
          "spec.nodeName skips the scheduler, so no instance would be cut; remove it and add"
              + " kubernetes.io/hostname to spec.nodeSelector");
    }
    return new Verdict.Admit(
        "unchanged",
        pod,
        List.of("spec.nodeName skips migslot, so this pod fails if that node is a managed one"));
  }

  /** A second {@code kubectl apply} puts back what creation took out, so take it out again. */
  private static Verdict update(ObjectNode pod, JsonNode before) {
    if (PodEdit.keptOff(before)) return keepOff(pod);
    if (!scheduler(before).equals(Names.SCHEDULER)) return unchanged(pod);
    var request = RequestParser.parse(pod);
    if (before.at("/spec/schedulingGates").isEmpty() && !sameDevices(request, before)) {
      return new Verdict.Refuse(
          "a pod's GPU request cannot change once it can be scheduled; create a new pod");
    }
    return serve(new PodEdit(pod), request);
  }

  /** Pins are left out: they are annotations, which anyone may edit without coming here. */
  private static boolean sameDevices(GpuRequest request, JsonNode before) {
    var stored = RequestParser.parse(before);
    return request.counts().equals(stored.counts()) && request.selector().equals(stored.selector());
  }

  private static Verdict serve(PodEdit edit, GpuRequest request) {
    edit.useOurScheduler();
    edit.moveSelector(request.selector());
    if (!request.migPins().isEmpty()) {
      edit.annotate(Names.MIG_PIN, String.join(",", request.migPins()));
    }
    if (request.gpuPin() != null) edit.annotate(Names.GPU_PIN, request.gpuPin());
    var warnings = new ArrayList<String>();
    if (edit.leaveDevicesToThePlugin()) {
      warnings.add(
          request.pinned()
              ? "NVIDIA_VISIBLE_DEVICES was removed; the pod is pinned by annotation instead"
              : "NVIDIA_VISIBLE_DEVICES was removed; migslot sets it to the pod's own devices");
    }
    return new Verdict.Admit("served", edit.pod(), warnings);
  }

  private static Verdict keepOff(ObjectNode pod) {
    if (RequestParser.containers(pod).noneMatch(PodEdit::asksForDevice)) return unchanged(pod);
    var edit = new PodEdit(pod);
    edit.avoidManagedNodes();
    return new Verdict.Admit("kept_off", edit.pod(), List.of());
  }

  private static Verdict unchanged(JsonNode pod) {
    return new Verdict.Admit("unchanged", pod, List.of());
  }

  private static String scheduler(JsonNode pod) {
    return pod.at("/spec/schedulerName").asString("");
  }
}
