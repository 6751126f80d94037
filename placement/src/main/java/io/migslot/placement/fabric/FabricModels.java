package io.migslot.placement.fabric;

import io.migslot.core.Text;
import io.migslot.core.geometry.Catalogue;
import io.migslot.core.geometry.GpuModel;
import io.migslot.core.geometry.Profile;
import io.migslot.core.geometry.ProfileName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The models that placement can plan for before a driver has seen them: ours, and the user's. */
public record FabricModels(List<GpuModel> models) {
  public static final FabricModels BUILT_IN = new FabricModels(Catalogue.models());

  private static final int LARGEST_FILE = 1 << 20;
  private static final int MOST_UNITS = 64;

  private record File(@Nullable List<@Nullable Model> models) {}

  private record Model(
      @Nullable String product,
      @Nullable String family,
      @Nullable String pciDeviceId,
      @Nullable Long memoryMiB,
      @Nullable List<@Nullable Cut> profiles) {}

  private record Cut(
      @Nullable String name,
      @Nullable Long memoryMiB,
      @Nullable Integer maxCount,
      @Nullable Integer size,
      @Nullable List<@Nullable Integer> starts) {}

  /** The file's models come first, so that one replaces ours of the same PCI id. */
  public static FabricModels extendedBy(Path file) {
    try (var in = Files.newInputStream(file)) {
      var bytes = in.readNBytes(LARGEST_FILE + 1);
      check(bytes.length <= LARGEST_FILE, "it must be at most 1 MiB");
      return parse(bytes);
    } catch (IOException | IllegalArgumentException e) {
      var cause = e instanceof IOException ? "cannot read it: " + e : e.getMessage();
      throw new IllegalArgumentException(
          "migslot.fabric.catalogue " + file + ": " + Text.line(cause, 400), e);
    }
  }

  static FabricModels parse(byte[] yaml) {
    File file;
    try {
      file =
          YAMLMapper.shared()
              .readerFor(File.class)
              .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
              .readValue(yaml);
    } catch (JacksonException e) {
      var line = e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ";
      throw new IllegalArgumentException(line + e.getOriginalMessage(), e);
    }
    var models = new ArrayList<GpuModel>();
    for (var entry : required(required(file, "models").models(), "models")) {
      var model = model(required(entry, "each entry of models"));
      check(
          models.stream().noneMatch(other -> other.pciDeviceId().equals(model.pciDeviceId())),
          "pciDeviceId " + model.pciDeviceId() + " is listed twice; keep one");
      models.add(model);
    }
    models.addAll(Catalogue.models());
    return new FabricModels(List.copyOf(models));
  }

  public Optional<GpuModel> byPciDeviceId(@Nullable String id) {
    return models.stream().filter(model -> model.pciDeviceId().equals(id)).findFirst();
  }

  public Optional<GpuModel> byProduct(String product) {
    return models.stream().filter(model -> model.product().equals(product)).findFirst();
  }

  private static GpuModel model(Model entry) {
    var product = GpuModel.productOf(required(entry.product(), "product"));
    check(!product.isEmpty(), "product must be the name that nvidia-smi shows");
    var of = " of " + product;
    var id =
        required(entry.pciDeviceId(), "pciDeviceId" + of)
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^0x", "");
    check(
        id.matches("[0-9a-f]{4}"),
        "pciDeviceId" + of + " must be four hex digits in quotes, such as \"20f1\"");
    var profiles = new ArrayList<Profile>();
    if (entry.profiles() != null) {
      for (var cut : entry.profiles())
        profiles.add(profile(required(cut, "each profile" + of), of));
    }
    return new GpuModel(
        product,
        required(entry.family(), "family" + of).toLowerCase(Locale.ROOT),
        id,
        required(entry.memoryMiB(), "memoryMiB" + of),
        profiles);
  }

  private static Profile profile(Cut cut, String ofModel) {
    var text = required(cut.name(), "name of each profile" + ofModel);
    var name = ProfileName.parse(text).filter(parsed -> parsed.charAt(1) == 'g').orElse("");
    check(!name.isEmpty(), Text.quoted(text) + ofModel + " is no profile; write it like 3g.20gb");
    var of = " of " + name + ofModel;
    int size = required(cut.size(), "size" + of);
    var starts = new TreeSet<Integer>();
    for (var start : required(cut.starts(), "starts" + of))
      starts.add(required(start, "each of starts" + of));
    check(
        size > 0
            && !starts.isEmpty()
            && starts.first() >= 0
            && (long) starts.last() + size <= MOST_UNITS,
        "size and starts" + of + " must be the placements that `nvidia-smi mig -lgipp` shows");
    int maxCount = cut.maxCount() == null ? starts.size() : cut.maxCount();
    check(maxCount > 0, "maxCount" + of + " must be positive");
    return new Profile(
        name,
        name.charAt(0) - '0',
        required(cut.memoryMiB(), "memoryMiB" + of),
        maxCount,
        size,
        List.copyOf(starts));
  }

  private static <T> T required(@Nullable T value, String field) {
    if (value == null) throw new IllegalArgumentException(field + " is missing");
    return value;
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) throw new IllegalArgumentException(otherwise);
  }
}
