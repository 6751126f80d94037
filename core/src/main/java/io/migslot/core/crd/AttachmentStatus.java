package io.migslot.core.crd;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far an attach has come. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AttachmentStatus(
    @Required Phase phase,
    @JsonPropertyDescription("When the phase began.") @Nullable Instant since,
    @Required @JsonPropertyDescription("Whether an edit of ours may be open on the fabric.")
        boolean editOpen,
    @Required @JsonPropertyDescription("The node's GPUs before this one.") List<String> earlierGpus,
    @JsonPropertyDescription("The name of the Gpu that the device became.") @Nullable String gpu,
    @Nullable String reason,
    @Nullable String message) {
  static final AttachmentStatus PENDING =
      new AttachmentStatus(Phase.PENDING, null, false, List.of(), null, null, null);

  public enum Phase {
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Attaching")
    ATTACHING,
    /** The fabric shows the device on the machine; the node's driver does not yet. */
    @JsonProperty("Connected")
    CONNECTED,
    @JsonProperty("Attached")
    ATTACHED,
    /** The device is set aside until an administrator deletes the object. */
    @JsonProperty("Failed")
    FAILED;

    /** The fabric may have been touched, and the GPU may show on the node at any moment. */
    public boolean started() {
      return this == ATTACHING || this == CONNECTED;
    }

    public boolean underWay() {
      return this != ATTACHED && this != FAILED;
    }
  }

  public AttachmentStatus {
    earlierGpus = List.copyOf(earlierGpus);
  }

  public static AttachmentStatus attaching(List<String> earlierGpus, Instant now) {
    return new AttachmentStatus(Phase.ATTACHING, now, false, earlierGpus, null, null, null);
  }

  public AttachmentStatus entering(Phase next, Instant now) {
    return new AttachmentStatus(next, now, editOpen, earlierGpus, gpu, null, null);
  }

  public AttachmentStatus withEditOpen(boolean open) {
    return new AttachmentStatus(phase, since, open, earlierGpus, gpu, reason, message);
  }

  public AttachmentStatus withGpu(String name) {
    return new AttachmentStatus(phase, since, editOpen, earlierGpus, name, reason, message);
  }

  public AttachmentStatus withProblem(String code, String text) {
    return new AttachmentStatus(phase, since, editOpen, earlierGpus, gpu, code, text);
  }
}
