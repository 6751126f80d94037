package io.migslot.core.crd;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** One fabric device that placement attaches to a node. It exists before the fabric is touched. */
@Group("migslot.io")
@Version("v1alpha1")
@Plural("gpuattachments")
@AdditionalSelectableField(jsonPath = ".spec.node")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.node")
@AdditionalPrinterColumn(name = "Product", jsonPath = ".spec.product")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "GPU", jsonPath = ".status.gpu")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.reason")
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public final class GpuAttachment extends CustomResource<AttachmentSpec, AttachmentStatus> {
  public static GpuAttachment of(AttachmentSpec spec) {
    var attachment = new GpuAttachment();
    attachment.setMetadata(new ObjectMetaBuilder().withName(nameOf(spec.device())).build());
    attachment.setSpec(spec);
    return attachment;
  }

  /** One name for each device, so that the API server refuses a second attach of it. */
  public static String nameOf(String device) {
    return "device-" + device;
  }

  public String name() {
    return getMetadata().getName();
  }

  /** The status, which a new object does not have yet. */
  public AttachmentStatus progress() {
    return requireNonNullElse(getStatus(), AttachmentStatus.PENDING);
  }

  public GpuAttachment withStatus(AttachmentStatus status) {
    var copy = new GpuAttachment();
    copy.setMetadata(new ObjectMetaBuilder(getMetadata()).build());
    copy.setSpec(getSpec());
    copy.setStatus(status);
    return copy;
  }
}
