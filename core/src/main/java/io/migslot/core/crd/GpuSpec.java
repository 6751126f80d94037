package io.migslot.core.crd;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import java.util.List;

/** The ledger of one GPU. */
public record GpuSpec(
    @Required @JsonPropertyDescription("The node that the GPU is in.") String node,
    @Default("false")
        @JsonPropertyDescription("Set by an administrator: place no new pod on this GPU.")
        boolean unschedulable,
    @Default("false")
        @JsonPropertyDescription(
            "Set by an administrator: foreign instances become migslot's, and may be recut.")
        boolean adopt,
    @Default("false")
        @JsonPropertyDescription(
            "Set by placement: take this empty GPU off its host, for a detach.")
        boolean draining,
    @Default("[]") @JsonPropertyDescription("Written by placement, apart from `keep`.")
        List<Slot> slots) {
  public GpuSpec {
    slots = List.copyOf(slots);
  }
}
