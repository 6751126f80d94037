package io.migslot.placement.fabric;

import static io.migslot.placement.fabric.Samples.gpu;
import static io.migslot.placement.fabric.Samples.linked;
import static io.migslot.placement.fabric.Samples.showing;
import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.crd.AttachmentStatus.Evidence;
import io.migslot.core.crd.Bus;
import io.migslot.core.crd.Gpu;
import io.migslot.core.crd.GpuSpec;
import io.migslot.core.crd.GpuStatus;
import io.migslot.core.crd.Slot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TenureTest {
  private static final Slot.Holder HOLDER =
      new Slot.Holder("u", "ns", "pod", "nvidia.com/gpu", "b", null);

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a free instance           | Returnable
      held                      | InUse
      being released            | InUse
      foreign                   | InUse
      planned on the GPU        | InUse
      planned on the attachment | InUse
      keep                      | Kept
      cordoned                  | Kept
      instance pinned           | Kept
      GPU pinned                | Kept
      executor down             | ExecutorDown
      unhealthy                 | Unhealthy
      mode pending              | Returnable, unsound
      fabric down               | FabricUnavailable
      elsewhere                 | LinkUnknown
      elsewhere, missing        | Gone
      elsewhere, missing, held  | InUse
      missing, unhealthy        | Unhealthy
      no entry                  | LinkUnknown
      no entry, elsewhere       | Gone
      """)
  void aGpuIsReturnedOnlyIfNothingSpeaksAgainstIt(String state, String verdict) {
    var attachment = linked("7", Evidence.SERIAL);
    var gpu = state.contains("no entry") ? null : entry(state);
    var stock =
        state.equals("fabric down")
            ? new Stock.View(FabricModels.BUILT_IN, Samples.POLICY, "machine", List.of(), "down")
            : showing("d", "7", state.contains("elsewhere") ? null : "m");
    var name =
        Map.of(
                "planned on the GPU",
                "gpu-0",
                "planned on the attachment",
                "device-d",
                "instance pinned",
                "MIG-x",
                "GPU pinned",
                "gpu-0")
            .getOrDefault(state, "");
    var facts =
        new Tenure.Facts(
            gpu,
            new Links(Stream.ofNullable(gpu).toList(), List.of(attachment), FabricModels.BUILT_IN),
            !state.equals("executor down"),
            state.contains("planned") ? Set.of(name) : Set.of(),
            state.contains("pinned") ? Set.of(name) : Set.of());

    assertThat(brief(Tenure.of(attachment, stock, facts))).isEqualTo(verdict);
  }

  private static Gpu entry(String state) {
    var holder =
        state.contains("held")
            ? HOLDER
            : state.equals("being released") ? HOLDER.releasing(Instant.EPOCH) : null;
    var instance =
        new GpuStatus.Instance(
            state.equals("foreign") ? null : "s", "1g.5gb", 0, 1, "MIG-x", null, null, null);
    var fault =
        state.contains("unhealthy")
            ? new GpuStatus.Fault("Unhealthy", "")
            : state.equals("mode pending") ? new GpuStatus.Fault("ModePending", "") : null;
    var gpu =
        gpu(
            "gpu-0",
            "n",
            "20f1/7",
            state.contains("missing") ? Bus.Presence.MISSING : Bus.Presence.PRESENT,
            List.of(instance),
            fault);
    gpu.setSpec(
        new GpuSpec(
            "n",
            state.equals("cordoned"),
            false,
            false,
            List.of(new Slot("s", "1g.5gb", 0, holder, false, state.equals("keep"), null))));
    return gpu;
  }

  private static String brief(Tenure tenure) {
    return switch (tenure) {
      case Tenure.Stays stays -> stays.reason().code();
      case Tenure.Returnable(boolean sound) -> sound ? "Returnable" : "Returnable, unsound";
      case Tenure.InUse _ -> "InUse";
      case Tenure.Gone _ -> "Gone";
    };
  }
}
