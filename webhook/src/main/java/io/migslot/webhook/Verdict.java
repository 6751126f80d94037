package io.migslot.webhook;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** The webhook's answer about one pod. */
sealed interface Verdict {
  /** The value of the {@code outcome} label of {@code migslot_admissions_total}. */
  String outcome();

  /** Admit the pod in this form, which may be the form it came in. */
  record Admit(String outcome, JsonNode pod, List<String> warnings) implements Verdict {}

  record Refuse(String message) implements Verdict {
    @Override
    public String outcome() {
      return "refused";
    }
  }
}
