package io.migslot.core.request;

import io.fabric8.kubernetes.api.model.Quantity;
import io.migslot.core.Text;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** How much of each resource a pod needs at its peak, as the scheduler and kubelet count it. */
public final class PodDemand {
  /** Bounds the digits and the exponent, since both decide how long arithmetic takes. */
  private static final Pattern QUANTITY =
      Pattern.compile("[+-]?[0-9.]{1,30}([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]{1,2})?");

  private PodDemand() {}

  /** App containers add up with sidecars; a plain init container runs beside earlier sidecars. */
  public static Map<String, BigDecimal> of(JsonNode pod) {
    var running = new HashMap<String, BigDecimal>();
    var peak = new HashMap<String, BigDecimal>();
    for (var init : pod.at("/spec/initContainers")) {
      boolean sidecar = init.path("restartPolicy").asString("").equals("Always");
      var during = sidecar ? running : new HashMap<>(running);
      ofContainer(init).forEach((name, amount) -> during.merge(name, amount, BigDecimal::add));
      during.forEach((name, amount) -> peak.merge(name, amount, BigDecimal::max));
    }
    for (var app : pod.at("/spec/containers")) {
      ofContainer(app).forEach((name, amount) -> running.merge(name, amount, BigDecimal::add));
    }
    running.forEach((name, amount) -> peak.merge(name, amount, BigDecimal::max));
    // Where a pod states its own total, that replaces the sum over its containers.
    peak.putAll(amounts(pod.at("/spec/resources/requests")));
    amounts(pod.at("/spec/overhead")).forEach((name, n) -> peak.merge(name, n, BigDecimal::add));
    return peak;
  }

  /** A request defaults to its limit. */
  public static Map<String, BigDecimal> ofContainer(JsonNode container) {
    var amounts = amounts(container.at("/resources/limits"));
    amounts.putAll(amounts(container.at("/resources/requests")));
    return amounts;
  }

  private static Map<String, BigDecimal> amounts(JsonNode quantities) {
    var amounts = new HashMap<String, BigDecimal>();
    for (var entry : quantities.properties()) {
      amounts.put(entry.getKey(), amount(entry.getKey(), entry.getValue().asString("")));
    }
    return amounts;
  }

  private static BigDecimal amount(String resource, String text) {
    if (!QUANTITY.matcher(text).matches()) throw unreadable(resource, text);
    try {
      return new Quantity(text).getNumericalAmount();
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw unreadable(resource, text);
    }
  }

  private static InvalidRequestException unreadable(String resource, String text) {
    return new InvalidRequestException(
        "resources: %s of %s is not a quantity; use a number such as 1"
            .formatted(Text.quoted(text), Text.quoted(resource)));
  }
}
