package io.migslot.placement.fabric;

import io.fabric8.kubernetes.api.model.Node;
import io.migslot.core.crd.AttachmentSpec;
import io.migslot.core.crd.GpuAttachment;
import io.migslot.core.geometry.GpuModel;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fabric's spare GPUs as last read, so that planning never waits for the fabric. */
public final class Stock {
  private static final Logger LOG = LoggerFactory.getLogger(Stock.class);

  /** A free device of a model that the catalogue knows. */
  public record Spare(Fabric.Device device, GpuModel model) {
    public String attachmentName() {
      return GpuAttachment.nameOf(device.id());
    }
  }

  /**
   * One reading.
   *
   * @param annotation that names a node's machine; null with no fabric
   * @param problem why the fabric could not be read
   */
  public record View(
      FabricModels models,
      @Nullable String annotation,
      List<Spare> free,
      @Nullable String problem) {
    public Optional<String> machineOf(Node node) {
      return Optional.ofNullable(annotation).map(node.getMetadata().getAnnotations()::get);
    }

    public List<Spare> spares(String machine) {
      return free.stream().filter(spare -> spare.device().reachableBy().contains(machine)).toList();
    }

    /** The record that asks for this spare to be attached, if it is still to be had. */
    public Optional<GpuAttachment> request(String attachmentName, Node node) {
      var machine = machineOf(node).orElse("");
      return spares(machine).stream()
          .filter(spare -> spare.attachmentName().equals(attachmentName))
          .findFirst()
          .map(
              spare ->
                  GpuAttachment.of(
                      new AttachmentSpec(
                          spare.device().id(),
                          node.getMetadata().getName(),
                          machine,
                          spare.model().product(),
                          spare.device().serial())));
    }
  }

  private volatile View view;

  public Stock(FabricModels models) {
    view = new View(models, null, List.of(), null);
  }

  public View view() {
    return view;
  }

  /** Until the first reading, a pod that needs a spare is told that the fabric is not read. */
  void expect(Fabric fabric) {
    view =
        new View(
            view.models(),
            fabric.machineAnnotation(),
            List.of(),
            "the fabric has not been read yet");
  }

  /** Returns whether anything changed. */
  boolean refresh(Fabric fabric) {
    var before = view;
    try {
      var free =
          fabric.inventory().stream()
              .filter(device -> !device.reachableBy().isEmpty())
              .sorted(Comparator.comparing(Fabric.Device::id))
              .flatMap(
                  device ->
                      view.models().byPciDeviceId(device.pciDeviceId()).stream()
                          .map(model -> new Spare(device, model)))
              .toList();
      view = new View(view.models(), fabric.machineAnnotation(), free, null);
    } catch (FabricException e) {
      view =
          new View(
              view.models(), fabric.machineAnnotation(), List.of(), String.valueOf(e.getMessage()));
      if (!view.equals(before)) LOG.warn("read the fabric: {}", e.getMessage());
    }
    return !view.equals(before);
  }
}
