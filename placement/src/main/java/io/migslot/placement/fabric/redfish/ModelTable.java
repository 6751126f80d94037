package io.migslot.placement.fabric.redfish;

import io.migslot.core.Text;
import io.migslot.placement.fabric.FabricModels;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds a PCI device id by Model text, whatever its case, punctuation or leading "NVIDIA". */
final class ModelTable {
  private static final String SETTING = RedfishSettings.PREFIX + ".models";

  private final Map<String, String> configured = new HashMap<>();
  private final Map<String, String> products = new HashMap<>();

  ModelTable(Map<String, String> setting, FabricModels catalogue) {
    setting.forEach(this::configure);
    catalogue.models().forEach(m -> products.putIfAbsent(key(m.product()), m.pciDeviceId()));
  }

  /** Four lower-case hex digits, from four of any case with or without 0x. */
  static Optional<String> pciId(String text) {
    return Optional.of(text.toLowerCase(Locale.ROOT).replaceFirst("^0x", ""))
        .filter(id -> id.matches("[0-9a-f]{4}"));
  }

  Optional<String> configured(String model) {
    return Optional.ofNullable(configured.get(key(model)));
  }

  Optional<String> any(String model) {
    return configured(model).or(() -> Optional.ofNullable(products.get(key(model))));
  }

  private void configure(String model, String value) {
    var id = pciId(value).orElse(null);
    var entry = SETTING + ": " + Text.quoted(model);
    if (id == null || key(model).isEmpty()) {
      throw new IllegalArgumentException(
          entry + " must be a model's name with four hex digits in quotes, such as \"20f1\"");
    }
    var earlier = configured.put(key(model), id);
    if (earlier != null && !earlier.equals(id)) {
      throw new IllegalArgumentException(entry + " is listed with two ids; keep one");
    }
  }

  private static String key(String model) {
    return model.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "").replaceFirst("^nvidia", "");
  }
}
