package io.migslot.core.request;

import io.migslot.core.Names;
import io.migslot.core.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads pins from a pod's annotations, and from variables that its containers set by hand. */
public final class PinReader {
  private static final Set<String> VARIABLES =
      Set.of(Names.VISIBLE_DEVICES, "CUDA_VISIBLE_DEVICES");
  private static final Pattern LOOKS_LIKE_UUID =
      Pattern.compile("(?i)(MIG|GPU)-.*", Pattern.DOTALL);
  private static final Pattern DEVICE =
      Pattern.compile(
          "(?i)(?<kind>MIG-GPU|MIG|GPU)-(?<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
              + "(?:/(?<gi>[0-9]{1,3})/(?<ci>[0-9]{1,3}))?");

  private PinReader() {}

  /** Whether this entry of a container's {@code env} names devices by UUID. */
  public static boolean pins(JsonNode variable) {
    return VARIABLES.contains(variable.path("name").asString(""))
        && items(variable.path("value").asString("")).anyMatch(LOOKS_LIKE_UUID.asMatchPredicate());
  }

  static Pins read(JsonNode pod, DeviceOrder order) {
    if (items(RequestParser.annotation(pod, Names.MIG_PIN))
        .anyMatch(item -> item.regionMatches(true, 0, "GPU-", 0, 4))) {
      throw new InvalidRequestException(
          "annotation %s names a physical GPU; move it to %s"
              .formatted(Names.MIG_PIN, Names.GPU_PIN));
    }
    var annotated = new ArrayList<>(annotated(pod, Names.MIG_PIN));
    var gpus = annotated(pod, Names.GPU_PIN);
    if (!gpus.stream().allMatch(PinReader::isGpu)) {
      throw new InvalidRequestException(
          "annotation %s names an instance; move it to %s".formatted(Names.GPU_PIN, Names.MIG_PIN));
    }
    annotated.addAll(gpus);
    var byContainer = RequestParser.containers(pod).map(PinReader::handSet).toList();
    var handSet = byContainer.stream().flatMap(List::stream).distinct().toList();
    var instances = agreed(annotated, handSet, device -> !isGpu(device));
    var parents = agreed(annotated, handSet, PinReader::isGpu);
    if (parents.size() > 1) {
      throw new InvalidRequestException(
          "%s or a variable names several physical GPUs; keep one, or pin instances with %s"
              .formatted(Names.GPU_PIN, Names.MIG_PIN));
    }
    if (instances.size() == order.resources().size()) checkOrder(instances, byContainer, order);
    var resources = instances.isEmpty() ? List.<String>of() : order.resources();
    return new Pins(instances, resources, parents.isEmpty() ? null : parents.getFirst());
  }

  private static List<String> handSet(JsonNode container) {
    return container
        .path("env")
        .valueStream()
        .filter(PinReader::pins)
        .flatMap(
            variable ->
                devices(
                    variable.path("value").asString(""),
                    "variable " + variable.path("name").asString())
                    .stream())
        .toList();
  }

  private static void checkOrder(
      List<String> instances, List<List<String>> byContainer, DeviceOrder order) {
    for (int i = 0; i < byContainer.size(); i++) {
      var gets = order.byContainer().get(i).stream().map(instances::get).toList();
      for (var named : byContainer.get(i)) {
        if (gets.isEmpty() || isGpu(named) || gets.contains(named)) continue;
        throw new InvalidRequestException(
            "a container's variable names "
                + named
                + ", but it would get "
                + gets.getFirst()
                + ": pins go to containers in order, and an init container's to the next; reorder them");
      }
    }
  }

  private static List<String> annotated(JsonNode pod, String key) {
    var devices = devices(RequestParser.annotation(pod, key), "annotation " + key);
    if (Set.copyOf(devices).size() < devices.size()) {
      throw new InvalidRequestException("annotation " + key + ": list each UUID once");
    }
    return devices;
  }

  private static List<String> agreed(
      List<String> annotated, List<String> handSet, Predicate<String> kind) {
    var first = annotated.stream().filter(kind).distinct().toList();
    var second = handSet.stream().filter(kind).toList();
    if (first.isEmpty()) return second;
    if (first.containsAll(second)) return first;
    throw new InvalidRequestException(
        "the pod's annotations and its *_VISIBLE_DEVICES name different devices; remove the variable");
  }

  private static List<String> devices(String list, String field) {
    var items = items(list).toList();
    Limits.check(items.size(), Limits.DEVICES, field, "devices");
    return items.stream().map(item -> device(item, field)).toList();
  }

  private static String device(String text, String field) {
    var match = DEVICE.matcher(text);
    if (match.matches()) {
      var kind = match.group("kind").toUpperCase(Locale.ROOT);
      var uuid = match.group("uuid").toLowerCase(Locale.ROOT);
      // Without its two numbers, the slash form names only the parent GPU.
      if (match.group("gi") == null) return (kind.equals("MIG") ? "MIG-" : "GPU-") + uuid;
      if (kind.equals("MIG-GPU")) {
        var ids = Integer.parseInt(match.group("gi")) + "/" + Integer.parseInt(match.group("ci"));
        return Pins.slashForm("GPU-" + uuid, ids);
      }
    }
    throw new InvalidRequestException(
        "%s: cannot pin %s; use a whole UUID from `kubectl get gpus -o wide`"
            .formatted(field, Text.quoted(text)));
  }

  private static boolean isGpu(String device) {
    return device.startsWith("GPU-");
  }

  private static Stream<String> items(String list) {
    return Arrays.stream(list.split(",", -1)).map(String::strip).filter(item -> !item.isEmpty());
  }
}
