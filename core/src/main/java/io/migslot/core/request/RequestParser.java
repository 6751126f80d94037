package io.migslot.core.request;

import io.migslot.core.Names;
import io.migslot.core.Text;
import io.migslot.core.geometry.ProfileName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The one reading of a pod's GPU request. It gives the same answer before and after mutation. */
public final class RequestParser {
  public static final String REQUIRED_TERMS =
      "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution"
          + "/nodeSelectorTerms";

  /** More than eight GPUs of seven instances each. */
  private static final int MAX_DEVICES = 128;

  private static final Pattern DEVICE_UUID =
      Pattern.compile(
          "(MIG|GPU)-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", Pattern.CASE_INSENSITIVE);

  /** Real resources of NVIDIA's plugin that migslot counts but does not provide. */
  private static final Pattern OTHER_MIG_RESOURCE =
      Pattern.compile("nvidia\\.com/mig-([0-9]+c\\.[0-9]+g\\..+|.+\\.shared)");

  private RequestParser() {}

  /** Throws {@link InvalidRequestException} for a request that could never be served. */
  public static GpuRequest parse(JsonNode pod) {
    var gpuPins = pins(pod, Names.GPU_PIN, "GPU");
    if (gpuPins.size() > 1) {
      throw new InvalidRequestException(Names.GPU_PIN + " names several GPUs; keep one");
    }
    var request =
        new GpuRequest(
            counts(pod),
            SelectorReader.read(pod),
            pins(pod, Names.MIG_PIN, "MIG"),
            gpuPins.isEmpty() ? null : gpuPins.getFirst());
    checkPins(request);
    checkProducts(request);
    return request;
  }

  /** Init containers first. */
  public static Stream<JsonNode> containers(JsonNode pod) {
    return Stream.concat(
        pod.at("/spec/initContainers").valueStream(), pod.at("/spec/containers").valueStream());
  }

  /** Whether this is the variable with which a container would override its devices. */
  public static boolean setsVisibleDevices(JsonNode variable) {
    return variable.path("name").asString("").equals(Names.VISIBLE_DEVICES);
  }

  static String annotation(JsonNode pod, String key) {
    return pod.at("/metadata/annotations").path(key).asString("");
  }

  private static Map<String, Integer> counts(JsonNode pod) {
    var counts = new HashMap<String, Integer>();
    PodDemand.of(pod)
        .forEach(
            (name, amount) -> {
              // Kubernetes refuses fractions and negative counts itself, with its own message.
              if (!name.startsWith(Names.NVIDIA_PREFIX) || amount.compareTo(BigDecimal.ONE) < 0) {
                return;
              }
              int count = amount.min(BigDecimal.valueOf(Integer.MAX_VALUE)).intValue();
              checkResource(name, count);
              counts.put(name, count);
            });
    return counts;
  }

  private static void checkResource(String name, int count) {
    boolean served = GpuRequest.serves(name);
    if (served && count > MAX_DEVICES) {
      throw new InvalidRequestException(
          "resources.limits: ask for at most %d of %s".formatted(MAX_DEVICES, name));
    }
    if (!served
        && name.startsWith(Names.MIG_RESOURCE_PREFIX)
        && !OTHER_MIG_RESOURCE.matcher(name).matches()) {
      throw new InvalidRequestException(
          "resources.limits: %s names no MIG profile; write it like nvidia.com/mig-3g.20gb"
              .formatted(Text.quoted(name)));
    }
  }

  /** The annotation's UUIDs, or else those that the containers set by hand. */
  private static List<String> pins(JsonNode pod, String key, String kind) {
    var annotated = new ArrayList<String>();
    for (var item : items(annotation(pod, key)).toList()) {
      var uuid = uuid(item, kind);
      if (uuid == null || annotated.contains(uuid) || annotated.size() == MAX_DEVICES) {
        throw new InvalidRequestException(
            ("annotation %s: cannot pin %s; list each UUID once, as %s-<uuid> from"
                    + " `kubectl get gpus -o wide`")
                .formatted(key, Text.quoted(item), kind));
      }
      annotated.add(uuid);
    }
    var handSet =
        containers(pod)
            .flatMap(container -> container.path("env").valueStream())
            .filter(RequestParser::setsVisibleDevices)
            .flatMap(variable -> items(variable.path("value").asString("")))
            .flatMap(item -> Stream.ofNullable(uuid(item, kind)))
            .distinct()
            .toList();
    if (annotated.isEmpty()) return handSet;
    if (!annotated.containsAll(handSet)) {
      throw new InvalidRequestException(
          "annotation %s and the variable %s name different devices; remove the variable"
              .formatted(key, Names.VISIBLE_DEVICES));
    }
    return annotated;
  }

  private static Stream<String> items(String list) {
    return Arrays.stream(list.split(",", -1)).map(String::strip).filter(item -> !item.isEmpty());
  }

  private static @Nullable String uuid(String text, String kind) {
    var match = DEVICE_UUID.matcher(text);
    return match.matches() && match.group(1).equalsIgnoreCase(kind)
        ? kind + "-" + match.group(2).toLowerCase(Locale.ROOT)
        : null;
  }

  private static void checkPins(GpuRequest request) {
    int devices = request.devices().size();
    int pins = request.migPins().size();
    if (request.pinned() && devices == 0) {
      throw new InvalidRequestException(
          "a pinned pod must also request its device; add nvidia.com/gpu: 1 to resources.limits");
    }
    if (pins > 0 && pins != devices) {
      throw new InvalidRequestException(
          "annotation %s pins %d instances but resources.limits asks for %d; make them equal"
              .formatted(Names.MIG_PIN, pins, devices));
    }
  }

  private static void checkProducts(GpuRequest request) {
    for (var product : request.selector().products()) {
      int infix = product.indexOf(DeviceLabels.MIG_INFIX);
      if (infix < 0 || product.endsWith("-SHARED")) continue;
      var named = ProfileName.fromLabel(product.substring(infix + DeviceLabels.MIG_INFIX.length()));
      if (named.isEmpty()) {
        throw new InvalidRequestException(
            "%s: %s ends in no MIG profile; write it like NVIDIA-A100-PCIE-40GB-MIG-3g.20gb"
                .formatted(DeviceLabels.PRODUCT, Text.quoted(product)));
      }
      if (!product.equals(request.selector().nodeSelector().get(DeviceLabels.PRODUCT))) continue;
      for (var resource : request.counts().keySet()) {
        var asked = ProfileName.fromResource(resource);
        if (asked.isPresent() && !asked.equals(named)) {
          throw new InvalidRequestException(
              "spec.nodeSelector asks for %s but resources.limits asks for %s; keep one of them"
                  .formatted(named.get(), asked.get()));
        }
      }
    }
  }
}
