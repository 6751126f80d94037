package io.migslot.core.crd;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** The intent to attach one device. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AttachmentSpec(
    @Required @JsonPropertyDescription("The device's id in the fabric.") String device,
    @Required String node,
    @Required @JsonPropertyDescription("The node's name in the fabric.") String machine,
    @Required String product,
    @Nullable String serial) {}
