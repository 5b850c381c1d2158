package io.skipcast.server.chart;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class ChartTest {
    @Test
    void labelsStayText() throws Exception {
        String label = "<script>&\"";
        double[] values = {1, 2};
        String svg = Chart.svg(
                label,
                2,
                new Chart(label).bar(label, 1, true),
                new Chart(label)
                        .x(label)
                        .y(label)
                        .line(label, values, values)
                        .line("b", values, values)
                        .mark(label, 1));
        Document drawn =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(svg)));
        assertThat(drawn.getElementsByTagName("script").getLength()).isZero();
        assertThat(drawn.getElementsByTagName("title").item(0).getTextContent()).isEqualTo(label);
    }

    @Test
    void anAxisHasRoundEnds() {
        assertThat(Axis.around(DoubleStream.of(-7, 6), false).ticks()).containsExactly(-10.0, -5.0, 0.0, 5.0, 10.0);
        assertThat(Axis.around(DoubleStream.of(0), false).fraction(0)).isZero();
        assertThat(Axis.around(DoubleStream.of(2, 90), true).fraction(10)).isEqualTo(0.5);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "1.996, 2",
        "0.00098346, 0.000983",
        "160000, 160000",
        "0.00001, 1e-5",
        "25000000, 2.5e7",
        "1e-10, 1e-10"
    })
    void numbersAreShort(double value, String text) {
        assertThat(Chart.number(value)).isEqualTo(text);
    }
}
