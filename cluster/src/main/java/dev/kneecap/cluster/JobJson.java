package dev.kneecap.cluster;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.SyntheticWorkload;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import tools.jackson.databind.json.JsonMapper;

/** Jobs and their results as they travel. Every digit of a number is kept. */
final class JobJson {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .addMixIn(Workload.class, Tagged.class)
            .addMixIn(Content.class, Tagged.class)
            .registerSubtypes(SyntheticWorkload.class, Trace.class)
            .registerSubtypes(Content.class.getPermittedSubclasses())
            .build();

    private JobJson() {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    private interface Tagged {}

    static String write(Object value) {
        return MAPPER.writeValueAsString(value);
    }

    static <T> T read(String json, Class<T> type) {
        return MAPPER.readValue(json, type);
    }
}
