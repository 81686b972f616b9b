#include "tests/support/stacks.h"

#include "tests/support/profiles.h"

#include <QRandomGenerator>

namespace capview::test {

const char* const kGraphProfile = "# callgrind format\nevents: Ir\nob=shop\nfl=shop.c\n"
                                  "fn=main\n1 10\ncfn=parse\ncalls=1 1\n1 80\ncfn=print\ncalls=2 1\n1 10\n"
                                  "fn=parse\n1 20\ncob=libc\ncfn=copy\ncalls=500 1\n1 60\n"
                                  "fn=print\n1 5\ncob=libc\ncfn=copy\ncalls=4 1\n1 5\n"
                                  "ob=libc\nfn=copy\n1 65\n";
const char* const kFlatProfile = "# callgrind format\nevents: Ir\nob=shop\nfl=shop.c\n"
                                 "fn=hot\n1 70\nfn=cold\n1 3\nob=libc\nfn=warm\n1 27\n";

Stacks randomStacks(unsigned seed) {
    QRandomGenerator random(seed);
    Stacks stacks;
    for (int sample = random.bounded(1, 40); sample > 0; --sample) {
        QString path;
        for (int depth = random.bounded(1, 9); depth > 0; --depth)
            path += QChar('a' + random.bounded(5));
        stacks[path] += random.bounded(1, 100);
    }
    return stacks;
}

QByteArray foldedText(const Stacks& stacks) {
    QString text;
    for (const auto& [path, cost] : stacks)
        text += path.split("", Qt::SkipEmptyParts).join(';') + " " + QString::number(cost) + "\n";
    return text.toUtf8();
}

Stacks stacksOf(const Slice& slice) {
    Stacks stacks;
    for (NodeId node = kRoot; node < slice.tree().size(); ++node) {
        QString path;
        for (const NodeId step : slice.tree().pathTo(node))
            if (step != kRoot)
                path += QString::fromUtf8(slice.nameOf(step));
        if (slice.costs().self[node] != 0)
            stacks[path] += slice.costs().self[node];
    }
    return stacks;
}

Cost costWith(const Stacks& stacks, const QString& calls) {
    Cost sum = 0;
    for (const auto& [path, cost] : stacks)
        sum += path.contains(calls) ? cost : 0;
    return sum;
}

FunctionId functionOf(const Slice& slice, std::string_view name) {
    return rowOf(slice, name).function;
}

} // namespace capview::test
