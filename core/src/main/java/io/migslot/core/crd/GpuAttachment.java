package io.migslot.core.crd;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Optional;

/**
 * A fabric device that is free, or that placement has attached. It has its node before the fabric
 * is touched.
 */
@Group("migslot.io")
@Version("v1alpha1")
@Plural("gpuattachments")
@AdditionalSelectableField(jsonPath = ".spec.node")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.node")
@AdditionalPrinterColumn(name = "Product", jsonPath = ".spec.product")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "GPU", jsonPath = ".status.link.gpu")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.reason")
@AdditionalPrinterColumn(
    name = "Since",
    jsonPath = ".status.since",
    type = AdditionalPrinterColumn.Type.DATE)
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

  /** Empty while the device is free. */
  public String node() {
    return requireNonNullElse(getSpec().node(), "");
  }

  public String machine() {
    return requireNonNullElse(getSpec().machine(), "");
  }

  /** The status, as it will be once it has caught up with a new object or a new node. */
  public AttachmentStatus progress() {
    var status = requireNonNullElse(getStatus(), AttachmentStatus.of(AttachmentStatus.Phase.FREE));
    return status.phase() == AttachmentStatus.Phase.FREE && !node().isEmpty()
        ? AttachmentStatus.of(AttachmentStatus.Phase.PENDING)
        : status;
  }

  public AttachmentStatus.Phase phase() {
    return progress().phase();
  }

  /** The name of the Gpu that it is linked to. */
  public Optional<String> gpu() {
    return Optional.ofNullable(progress().link()).map(AttachmentStatus.Link::gpu);
  }

  /** A copy to write back. It keeps the resource version, so the write is a compare-and-swap. */
  public GpuAttachment withStatus(AttachmentStatus status) {
    return copy(getSpec(), status);
  }

  public GpuAttachment assignedTo(String node, String machine) {
    var free = getSpec();
    return copy(
        new AttachmentSpec(
            free.device(), free.product(), free.serial(), free.pool(), node, machine),
        getStatus());
  }

  private GpuAttachment copy(AttachmentSpec spec, AttachmentStatus status) {
    var copy = new GpuAttachment();
    copy.setMetadata(new ObjectMetaBuilder(getMetadata()).build());
    copy.setSpec(spec);
    copy.setStatus(status);
    return copy;
  }
}
