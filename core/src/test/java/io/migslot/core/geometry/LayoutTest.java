package io.migslot.core.geometry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case                         | PCI id | cut                 | asked      | room
          the last unit is never a start | 20f1   |                     | 1g.5gb     | 7
          a 3g takes four units          | 20f1   | 3g.20gb@0           | 1g.5gb     | 3
          free units, no legal start     | 20f1   | 1g.5gb@0 1g.5gb@4   | 3g.20gb    | 0
          one media instance for a GPU   | 20f1   | 1g.5gb+me@0         | 1g.5gb+me  | 0
          sizes of three                 | 2bb5   | 1g.24gb@3           | 2g.48gb    | 1
          all media engines are taken    | 2bb5   | 1g.24gb+me.all@0    | 1g.24gb    | 0
          no media engine is needed      | 2bb5   | 1g.24gb+me.all@0    | 1g.24gb-me | 3
          a whole GPU shares with none   | 20f1   | 1g.5gb@6            | whole      | 0
          """)
  void countsWhatStillFits(String name, String pciId, String cut, String asked, int room) {
    var model = Catalogue.byPciDeviceId(pciId).orElseThrow();
    var layout = Layout.EMPTY;
    for (var each : cut == null ? List.<String>of() : List.of(cut.split(" "))) {
      var parts = each.split("@", -1);
      layout = layout.with(model.profile(parts[0]).orElseThrow(), Integer.parseInt(parts[1]));
    }

    assertThat(layout.room(model.profile(asked).orElseThrow())).isEqualTo(room);
  }

  @Test
  void everyKnownProfileSurvivesTheTripThroughItsResourceName() {
    assertThat(Catalogue.models())
        .flatExtracting(GpuModel::profiles)
        .isNotEmpty()
        .allSatisfy(
            profile ->
                assertThat(ProfileName.fromResource(ProfileName.toResource(profile.name())))
                    .contains(profile.name()));
  }
}
