package io.migslot.core.crd;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** A device in the fabric and, once it has a node, the intent to attach it there. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AttachmentSpec(
    @Required @JsonPropertyDescription("The device's id in the fabric.") String device,
    @Required String product,
    @Nullable String serial,
    @JsonPropertyDescription("The shared pool that it is borrowed from, and goes back to.")
        @Nullable String pool,
    @JsonPropertyDescription("Absent while the device is free.") @Nullable String node,
    @JsonPropertyDescription("The node's name in the fabric.") @Nullable String machine) {}
