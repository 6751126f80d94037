package io.migslot.placement.fabric.redfish;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The NVIDIA GPU that is all of a block. */
record Gpu(@Nullable String pciDeviceId, @Nullable String serial, boolean healthy) {
  private static final String NVIDIA = "10de";

  /** Empty if the block holds anything else, or anything more. */
  static Optional<Gpu> in(Block block, Reader reader, ModelTable models) {
    return Optional.ofNullable(block.processor())
        .flatMap(reader::find)
        .filter(processor -> processor.text("/ProcessorType").orElse("").equals("GPU"))
        .flatMap(processor -> of(processor, mainFunction(processor, reader), models));
  }

  private static Optional<Gpu> of(
      Resource processor, Optional<Resource> function, ModelTable models) {
    var model = processor.text("/Model").orElse("");
    var names = processor.text("/Manufacturer").orElse("") + " " + model;
    boolean byName =
        names.toLowerCase(Locale.ROOT).contains("nvidia") || models.configured(model).isPresent();
    if (!id(function, "/VendorId").map(NVIDIA::equals).orElse(byName)) return Optional.empty();
    return Optional.of(
        new Gpu(
            id(function, "/DeviceId").or(() -> models.any(model)).orElse(null),
            processor
                .text("/SerialNumber")
                .map(String::strip)
                .filter(serial -> serial.matches("[\\w.-]{1,64}"))
                .orElse(null),
            processor.healthy()));
  }

  /** Other functions are the board's audio, or virtual ones with ids of their own. */
  private static Optional<Resource> mainFunction(Resource processor, Reader reader) {
    for (var link : processor.links("/Links/PCIeFunctions")) {
      var function =
          reader
              .find(link)
              .filter(json -> json.at("/FunctionId").intValue(0) == 0)
              .filter(json -> !json.text("/FunctionType").orElse("").equals("Virtual"));
      if (function.isPresent()) return function;
    }
    return Optional.empty();
  }

  private static Optional<String> id(Optional<Resource> function, String pointer) {
    return function.flatMap(json -> json.text(pointer)).flatMap(ModelTable::pciId);
  }
}
