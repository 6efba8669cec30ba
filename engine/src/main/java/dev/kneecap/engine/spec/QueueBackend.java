package dev.kneecap.engine.spec;

import dev.kneecap.analysis.theory.QueueModel;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.reports.words.Words;

/** A classical queue, simulated or in closed form. */
public record QueueBackend(QueueModel queue, boolean exact) implements Backend {
    static QueueBackend read(Fields fields) {
        QueueModel.Service service = fields.choice("service", QueueModel.Service.EXPONENTIAL);
        double cv = fields.number("cv", Range.NOT_NEGATIVE).orElseGet(() -> switch (service) {
            case EXPONENTIAL -> 1.0;
            case DETERMINISTIC -> 0.0;
            default ->
                throw fields.fault("service=" + service.key() + " needs cv, its standard deviation over its mean");
        });
        var queue = new QueueModel(
                fields.count("servers", Range.STREAMS).orElse(1),
                fields.number("service_rate", Range.POSITIVE).orElse(10.0),
                service,
                cv,
                fields.count("capacity", Range.REQUESTS).orElse(QueueModel.UNBOUNDED),
                fields.number("think_time", Range.NOT_NEGATIVE).orElse(0.0));
        return new QueueBackend(queue, fields.flag("exact", false));
    }

    @Override
    public String description() {
        return "a queue with %d x %s jobs/s, %s service"
                .formatted(
                        queue.servers(),
                        Words.number(queue.serviceRate()),
                        queue.service().key());
    }
}
