package io.migslot.core.crd;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.migslot.core.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where a fabric device is in its life. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AttachmentStatus(
    @Required Phase phase,
    @JsonPropertyDescription("When the phase began.") @Nullable Instant since,
    @JsonPropertyDescription("The edit of ours that may be open on the fabric.")
        @Nullable String edit,
    @Required @JsonPropertyDescription("The node's GPUs before this one.") List<String> earlierGpus,
    @Nullable Link link,
    @Nullable String reason,
    @Nullable String message) {
  public enum Phase {
    @JsonProperty("Free")
    FREE,
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Attaching")
    ATTACHING,
    /** The fabric shows the device on the machine; the node's driver does not yet. */
    @JsonProperty("Connected")
    CONNECTED,
    @JsonProperty("Attached")
    ATTACHED,
    /** Attached and empty. The cool-down runs from the start of this phase. */
    @JsonProperty("Idle")
    IDLE,
    @JsonProperty("Draining")
    DRAINING,
    /** The host has let go of the GPU; the fabric has not yet. */
    @JsonProperty("Detaching")
    DETACHING,
    /** The device is set aside until an administrator deletes the object. */
    @JsonProperty("Failed")
    FAILED;

    /** The fabric may have been touched, and the GPU may show on the node at any moment. */
    public boolean started() {
      return this == ATTACHING || this == CONNECTED;
    }

    public boolean arriving() {
      return this == PENDING || started();
    }

    public boolean serving() {
      return this == ATTACHED || this == IDLE;
    }

    public boolean leaving() {
      return this == DRAINING || this == DETACHING;
    }

    /** As the API spells it. */
    public String code() {
      return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
  }

  /** Which GPU the device became. No fabric knows its UUID, so that is worked out. */
  public record Link(
      @Required @JsonPropertyDescription("The name of the Gpu.") String gpu,
      @Required @JsonPropertyDescription("A `Guess` is served, and never detached.")
          Evidence evidence) {}

  public enum Evidence {
    @JsonProperty("Serial")
    SERIAL,
    /** It was the node's one new GPU, and nothing speaks against it. */
    @JsonProperty("Arrival")
    ARRIVAL,
    @JsonProperty("Guess")
    GUESS
  }

  public AttachmentStatus {
    earlierGpus = List.copyOf(earlierGpus);
  }

  static AttachmentStatus of(Phase phase) {
    return new AttachmentStatus(phase, null, null, List.of(), null, null, null);
  }

  /** The reason stays until the fabric has answered again. */
  public AttachmentStatus attaching(List<String> earlier, Instant now) {
    return new AttachmentStatus(Phase.ATTACHING, now, null, earlier, null, reason, message);
  }

  /** With no reason. Its time is kept if it is in that phase already. */
  public AttachmentStatus in(Phase next, Instant now) {
    return new AttachmentStatus(
        next, next == phase && since != null ? since : now, edit, earlierGpus, link, null, null);
  }

  public AttachmentStatus withEdit(@Nullable String note) {
    return new AttachmentStatus(phase, since, note, earlierGpus, link, reason, message);
  }

  public AttachmentStatus withLink(Link found) {
    return new AttachmentStatus(phase, since, edit, earlierGpus, found, reason, message);
  }

  public AttachmentStatus because(AttachmentReason why, String text) {
    return new AttachmentStatus(
        phase, since, edit, earlierGpus, link, why.code(), Text.line(text, 600));
  }

  public boolean gives(AttachmentReason why) {
    return why.code().equals(reason);
  }

  public boolean lasted(Duration time, Instant now) {
    return since != null && !now.isBefore(since.plus(time));
  }
}
