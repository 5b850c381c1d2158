package io.skipcast.server.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicSizesTest {
    private final List<String> notes = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "topic,subscribers\na,12000\nb,350\n",
                "a,12000\nb,350",
                "12000\n350\n",
                "```csv\ntopic,subscribers\na,12000\nb,350\n```\n",
                "name,size\na,12000\nb,350\n",
                "\ufeffTopic,Subscribers\r\na,12000\r\nb,350\r\n",
                "sep=;\ntopic;subscribers\na;12.000\nb;350\n",
                "topic\tsubscribers\na,x\t12,000\nb,y\t350\n",
                "topic,subscribers\na,\"12,000.00\"\nb,350.00\n",
                "topic;subscribers\na;12\u00a0000,00\nb;350,00\n",
                "topic,subscribers\na,12000.000\nb,350.000\n",
                "topic,subscribers\na,1.2E+04\nb,350.0\n",
                " topic , subscribers ,,\n\n a , 12000 ,,\n,,,\n \"b\" , \"350\" ,,\n",
                "id,Subscriber count,topic\n1,12000,a\n2,350,b\n",
                "Subscribers by topic\nExported,2024\n\ntopic,subscribers\na,12000\nb,350\n",
                "topic,subscribers\na,12000\n# a comment\ntopic,subscribers\nb,350\nTotal,12350\n\nSource: the console\n"
            })
    void readsAFileAsPeopleSaveIt(String text) throws IOException {
        assertThat(read(text, null)).containsExactly(12_000, 350);
    }

    @Test
    void readsUtf16() throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.csv"), "\ufefftopic\tsubscribers\r\na\t7\r\n", StandardCharsets.UTF_16LE);
        assertThat(TopicSizes.read(file, null, notes::add)).containsExactly(7);
    }

    @Test
    void aTotalIsLeftOutAloudAndOnlyIfItAddsUp() throws IOException {
        assertThat(read("a,1\nb,2\ntotal,3\n", null)).containsExactly(1, 2);
        assertThat(notes).singleElement().asString().contains("line 3", "total");
        assertThat(read("a,1\nb,2\ntotal,4\n", null)).containsExactly(1, 2, 4);
        assertThat(read("1\n2\n3\n", null)).containsExactly(1, 2, 3);
    }

    @Test
    void aColumnCanBeNamed() throws IOException {
        assertThat(read("topic,May,June\na,1,2\n", "june")).containsExactly(2);
        assertThat(read("a,1,2\n", "2")).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|no column holds numbers",
                "topic,subscribers|no column holds numbers",
                "topic,May,June/a,1,2|--column",
                "topic,subscribers/a,1/b,-2|line 3: '-2'",
                "topic,subscribers/a,1/b,2.5|line 3: '2.5'",
                "topic,subscribers/a,1/b,many|line 3: 'many'",
                "topic,subscribers/a,many/b,1/c,2|line 2: 'many'",
                "topic,subscribers/a,/b,1/c,2|line 2: the number of subscribers is missing",
                "topic,subscribers/a,1/b,/c,3|line 3: the number of subscribers is missing",
                "topic,subscribers/a,1/b,99999999999|line 3",
                "topic,subscribers/a,12,000/b,1|line 2: it has more cells",
                "topic;subscribers/a;12.000/b;350.000|decimals or thousands",
                "topic,subscribers/a,1/a,2|line 3: its topic is also on line 2",
                "topic,subscribers/\"a,1/b,2|quote"
            })
    void refusesWhatItCannotBeSureOf(String lines, String words) {
        assertThatThrownBy(() -> read(lines.replace('/', '\n'), null))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("topics.csv", words);
    }

    private long[] read(String text, String column) throws IOException {
        return TopicSizes.read(Files.writeString(folder.resolve("topics.csv"), text), column, notes::add);
    }
}
