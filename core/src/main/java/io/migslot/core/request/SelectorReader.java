package io.migslot.core.request;

import io.migslot.core.Names;
import io.migslot.core.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a pod's selector from its spec, laid over what the webhook has already moved out. */
final class SelectorReader {
  private SelectorReader() {}

  static Selector read(JsonNode pod) {
    var moved = moved(pod);
    var labels = new HashMap<>(moved.nodeSelector());
    labels.putAll(deviceLabels(pod.at("/spec/nodeSelector")));
    var terms = terms(pod.at(RequestParser.REQUIRED_TERMS), "spec.affinity.nodeAffinity");
    return new Selector(
        labels,
        terms.stream().anyMatch(Selector.Term::onDevice) ? terms : moved.nodeSelectorTerms());
  }

  private static Selector moved(JsonNode pod) {
    var text = RequestParser.annotation(pod, Names.SELECTOR);
    if (text.isEmpty()) return Selector.ANY;
    var field = "annotation " + Names.SELECTOR;
    try {
      var tree = JsonMapper.shared().readTree(text);
      return new Selector(
          deviceLabels(tree.path("nodeSelector")), terms(tree.path("nodeSelectorTerms"), field));
    } catch (JacksonException e) {
      throw new InvalidRequestException(
          field + " is not the JSON that migslot writes; remove it and use spec.nodeSelector");
    }
  }

  private static Map<String, String> deviceLabels(JsonNode selector) {
    return selector
        .propertyStream()
        .filter(entry -> DeviceLabels.describesDevice(entry.getKey()))
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asString("")));
  }

  private static List<Selector.Term> terms(JsonNode terms, String field) {
    return terms
        .valueStream()
        .map(
            term ->
                new Selector.Term(
                    rules(term.path("matchExpressions"), field),
                    rules(term.path("matchFields"), field)))
        .toList();
  }

  private static List<Selector.Rule> rules(JsonNode rules, String field) {
    return rules.valueStream().map(rule -> rule(rule, field)).toList();
  }

  private static Selector.Rule rule(JsonNode json, String field) {
    var rule =
        new Selector.Rule(
            json.path("key").asString(""),
            json.path("operator").asString(""),
            json.path("values").valueStream().map(value -> value.asString("")).toList());
    if (rule.wellFormed()) return rule;
    throw new InvalidRequestException(
        field
            + ": the rule on "
            + Text.quoted(rule.key())
            + " is malformed; use In or NotIn with values, Exists or DoesNotExist with none, or Gt"
            + " or Lt with one integer");
  }
}
