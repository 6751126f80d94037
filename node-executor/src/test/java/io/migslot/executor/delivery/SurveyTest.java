package io.migslot.executor.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.executor.driver.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SurveyTest {
  private static final String CONFIG = "etc/containerd/config.toml";
  private static final String CRI = "[plugins.'io.containerd.grpc.v1.cri']\n";
  private static final String ON = CRI + "enable_cdi = true\n";
  private static final String OLD = "containerd://1.7.24";

  @TempDir Path host;

  @ParameterizedTest(name = "{0} on {1} with {2}, toolkit {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # wanted      | runtime                 | its file    | toolkit  | outcome
          AUTO          | containerd://1.7.24     | cdi         | none     | envvar
          AUTO          | containerd://1.7.24     | cdi         | stock    | cdi by spec
          AUTO          | containerd://2.1.4-k3s1 | empty       | stock    | cdi by spec
          AUTO          | containerd://2.1.4      | none        | stock    | cdi by spec
          AUTO          | cri-o://1.31.2          | none        | stock    | cdi by spec
          AUTO          | containerd://2.1.4      | off default | stock    | envvar
          AUTO          | containerd://1.6.20     | cdi default | stock    | envvar
          AUTO          | containerd://1.7.24     | cdi default | hookless | envvar
          AUTO          | containerd://1.7.24     | class       | stock    | envvar with class
          AUTO          | containerd://1.7.24     | default     | mounts   | volume-mounts
          AUTO          | containerd://1.6.20     | class       | cdi-mode | envvar by spec with class
          AUTO          | docker://27.0.1         | none        | stock    | envvar
          AUTO          | containerd://1.7.24     | default     | hardened | blocked: as-volume-mounts = true in /etc/nvidia
          AUTO          | containerd://1.7.24     | empty       | stock    | blocked: nvidia-ctk runtime configure
          AUTO          | containerd://1.7.24     | broken      | stock    | blocked: config.toml is not TOML
          CDI           | containerd://1.7.24     | empty       | stock    | blocked: enable_cdi = true
          CDI           | containerd://1.6.20     | none        | stock    | blocked: 1.7 or later
          CDI           | docker://28.2.0         | none        | stock    | cdi by spec
          ENVVAR        | containerd://1.7.24     | cdi         | stock    | envvar
          ENVVAR        | containerd://1.7.24     | default     | mounts   | blocked: ignores envvar
          VOLUME_MOUNTS | containerd://1.7.24     | default     | stock    | blocked: ignores volume-mounts
          VOLUME_MOUNTS | containerd://1.7.24     | none        | none     | volume-mounts
          """)
  void choosesWhatWorks(
      Strategy wanted, String runtime, String file, String toolkit, String outcome)
      throws IOException {
    if (!file.equals("none")) write(CONFIG, containerd(file));
    if (!toolkit.equals("none")) install(toolkit);

    var found = outcome(wanted, runtime);

    if (outcome.startsWith("blocked: ")) {
      assertThat(found).startsWith("blocked: ").contains(outcome.substring("blocked: ".length()));
    } else {
      assertThat(found).isEqualTo(outcome);
    }
  }

  @Test
  void waitsForTheOperatorsToolkitOnceItsDriverIsThere() throws IOException {
    write("run/nvidia/validations/driver-ready", "NVIDIA_DRIVER_ROOT=/run/nvidia/driver");
    write(CONFIG, ON);
    assertThat(outcome(Strategy.AUTO, OLD)).startsWith("blocked: ").contains("toolkit pod");

    write("usr/local/nvidia/toolkit/nvidia-cdi-hook", "");
    assertThat(outcome(Strategy.AUTO, OLD)).isEqualTo("cdi by spec");
  }

  @Test
  void anImportReplacesThePluginsTableBeforeVersion2AndIsMergedSince() throws IOException {
    install("stock");
    write(CONFIG, "imports = ['conf.d/*.toml']\n" + containerd("off default"));
    write("etc/containerd/conf.d/10-other.toml", CRI + "sandbox_image = 'pause'");
    assertThat(outcome(Strategy.AUTO, OLD)).contains("NVIDIA's runtime is not configured");
    assertThat(outcome(Strategy.AUTO, "containerd://2.0.0")).isEqualTo("envvar");

    write("etc/containerd/conf.d/99-nvidia.toml", ON);
    assertThat(outcome(Strategy.AUTO, OLD)).isEqualTo("cdi by spec");
  }

  @Test
  void readsTheFileOfTheHostsOwnContainerdAndNotAPods() throws IOException {
    install("stock");
    write(CONFIG, "disabled_plugins = ['cri']\n" + containerd("class"));
    write("srv/on.toml", ON);
    process(1, "/sbin/init", "host");
    process(20, "/usr/bin/containerd", "host");
    process(30, "containerd\0--config=/srv/on.toml", "pod");
    assertThat(outcome(Strategy.AUTO, OLD)).isEqualTo("envvar");

    process(40, "/snap/microk8s/bin/containerd\0--config\0/srv/on.toml\0--root\0/srv", "host");
    assertThat(outcome(Strategy.AUTO, OLD)).isEqualTo("cdi by spec");
  }

  @Test
  void followsAToolkitThatArrivesLaterAndPrefersTheOneInUse() throws IOException {
    var now = new AtomicReference<>(Instant.parse("2026-01-01T00:00:00Z"));
    var survey = new Survey(Strategy.AUTO, new Root(host), () -> OLD, now::get);
    var first = survey.current();
    install("stock");
    write("opt/kit/nvidia-ctk", "");
    write(CONFIG, ON + nvidia("/opt/kit"));

    now.updateAndGet(then -> then.plusMillis(4999));
    assertThat(survey.current()).isEqualTo(first);
    now.updateAndGet(then -> then.plusMillis(1));
    assertThat(survey.current())
        .isEqualTo(
            new Survey.Works(
                new Plan(Strategy.CDI, true, false, OLD + " has CDI on"),
                List.of("/opt/kit/nvidia-ctk", "hook"),
                List.of("/etc/cdi", "/var/run/cdi")));
  }

  private String outcome(Strategy wanted, String runtime) {
    return switch (new Survey(wanted, new Root(host), () -> runtime, InstantSource.system())
        .current()) {
      case Survey.Blocked(var why) -> "blocked: " + why;
      case Survey.Works(var plan, _, _) ->
          plan.strategy().label()
              + (plan.bySpec() ? " by spec" : "")
              + (plan.needsClass() ? " with class" : "");
    };
  }

  private static String containerd(String traits) {
    return CRI
        + (traits.contains("broken") ? "[[" : "")
        + (traits.contains("cdi") ? "enable_cdi = true\n" : "")
        + (traits.contains("off") ? "enable_cdi = false\n" : "")
        + (traits.contains("default") ? "containerd.default_runtime_name = 'nvidia'\n" : "")
        + (traits.contains("default") || traits.contains("class") ? nvidia("/usr/bin") : "");
  }

  private static String nvidia(String folder) {
    return "containerd.runtimes.nvidia.options.BinaryName = '%s/nvidia-container-runtime'\n"
        .formatted(folder);
  }

  private void install(String toolkit) throws IOException {
    var hardened = "accept-nvidia-visible-devices-envvar-when-unprivileged = false\n";
    write("usr/bin/nvidia-container-runtime", "");
    if (!toolkit.equals("hookless")) write("usr/bin/nvidia-cdi-hook", "");
    write(
        "etc/nvidia-container-runtime/config.toml",
        switch (toolkit) {
          case "hardened" -> hardened;
          case "mounts" -> hardened + "accept-nvidia-visible-devices-as-volume-mounts = true";
          case "cdi-mode" -> "[nvidia-container-runtime]\nmode = 'cdi'";
          default -> "#accept-nvidia-visible-devices-as-volume-mounts = true";
        });
  }

  private void process(int pid, String line, String mounts) throws IOException {
    write("proc/" + pid + "/cmdline", line + "\0");
    var namespaces = Files.createDirectory(host.resolve("proc/" + pid + "/ns"));
    Files.createSymbolicLink(namespaces.resolve("mnt"), Path.of(mounts));
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(host.resolve(name).getParent());
    Files.writeString(host.resolve(name), text);
  }
}
