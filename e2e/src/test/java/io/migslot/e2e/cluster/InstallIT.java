package io.migslot.e2e.cluster;

/** Needs the package and a sandbox of its own, so {@code ./dev test-install} runs it. */
class InstallIT extends InstallScenarios {
  @Override
  Provider start() {
    return new LocalProvider();
  }
}
