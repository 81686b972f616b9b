#include "views/common/icons.h"

#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace capview {
namespace {

class TintedIconEngine : public QIconEngine {
public:
    explicit TintedIconEngine(QString name) : name_(std::move(name)) {}

    QIconEngine* clone() const override { return new TintedIconEngine(name_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const QString colour = QGuiApplication::palette().color(group, QPalette::WindowText).name();
        const QString key = name_ + colour + QString::number(size.width());
        QPixmap picture;
        if (size.isEmpty() || QPixmapCache::find(key, &picture))
            return picture;
        picture = QPixmap(size);
        picture.fill(Qt::transparent);
        if (QFile file(":/resources/icons/" + name_ + ".svg"); file.open(QIODevice::ReadOnly)) {
            QPainter painter(&picture);
            QSvgRenderer(file.readAll().replace("\"#000\"", '"' + colour.toLatin1() + '"')).render(&painter);
        }
        QPixmapCache::insert(key, picture);
        return picture;
    }

private:
    QString name_;
};

} // namespace

QIcon lineIcon(const QString& name) {
    return QIcon(new TintedIconEngine(name));
}

QIcon programIcon() {
    return QIcon(":/resources/icons/capview.svg");
}

} // namespace capview
