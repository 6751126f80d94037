package io.migslot.core.request;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a pod's node selection that the scheduler cannot judge, in Kubernetes' own meaning.
 *
 * @param nodeSelector the entries on device labels; all must hold
 * @param nodeSelectorTerms the whole required node affinity if any of it is on device labels, else
 *     empty; one term must hold
 */
public record Selector(Map<String, String> nodeSelector, List<Term> nodeSelectorTerms) {
  public static final Selector ANY = new Selector(Map.of(), List.of());

  public Selector {
    nodeSelector = Collections.unmodifiableSortedMap(new TreeMap<>(nodeSelector));
    nodeSelectorTerms = List.copyOf(nodeSelectorTerms);
  }

  public boolean matches(String node, Map<String, String> labels) {
    return nodeSelector.entrySet().stream()
            .allMatch(
                each ->
                    DeviceLabels.same(each.getKey(), each.getValue(), labels.get(each.getKey())))
        && (nodeSelectorTerms.isEmpty()
            || nodeSelectorTerms.stream().anyMatch(term -> term.matches(node, labels)));
  }

  /** The products that the selector asks for by name. */
  public List<Product> products() {
    var inTerms =
        nodeSelectorTerms.stream()
            .flatMap(term -> term.matchExpressions().stream())
            .filter(rule -> rule.key().equals(DeviceLabels.PRODUCT) && rule.operator().equals("In"))
            .flatMap(rule -> rule.values().stream());
    return Stream.concat(Stream.ofNullable(nodeSelector.get(DeviceLabels.PRODUCT)), inTerms)
        .map(Product::of)
        .toList();
  }

  public record Term(List<Rule> matchExpressions, List<Rule> matchFields) {
    boolean matches(String node, Map<String, String> labels) {
      // Kubernetes reads a term with no rules as matching nothing.
      return !(matchExpressions.isEmpty() && matchFields.isEmpty())
          && matchExpressions.stream().allMatch(rule -> rule.holds(labels.get(rule.key())))
          && matchFields.stream().allMatch(rule -> rule.holds(node));
    }

    boolean onDevice() {
      return matchExpressions.stream().anyMatch(rule -> DeviceLabels.describesDevice(rule.key()));
    }
  }

  public record Rule(String key, String operator, List<String> values) {
    boolean wellFormed() {
      return switch (operator) {
        case "In", "NotIn" -> !values.isEmpty();
        case "Exists", "DoesNotExist" -> values.isEmpty();
        case "Gt", "Lt" -> values.size() == 1 && number(values.getFirst()) != null;
        default -> false;
      };
    }

    boolean holds(@Nullable String value) {
      return switch (operator) {
        case "In" -> lists(value);
        case "NotIn" -> !lists(value);
        case "Exists" -> value != null;
        case "DoesNotExist" -> value == null;
        case "Gt" -> less(values.getFirst(), value);
        case "Lt" -> less(value, values.getFirst());
        default -> false;
      };
    }

    private boolean lists(@Nullable String value) {
      return values.stream().anyMatch(each -> DeviceLabels.same(key, each, value));
    }

    private static boolean less(@Nullable String left, @Nullable String right) {
      var small = number(left);
      var large = number(right);
      return small != null && large != null && small < large;
    }

    private static @Nullable Long number(@Nullable String text) {
      if (text == null || !text.matches("[+-]?[0-9]+")) return null;
      try {
        return Long.valueOf(text);
      } catch (NumberFormatException beyondSixtyFourBits) {
        return null;
      }
    }
  }
}
