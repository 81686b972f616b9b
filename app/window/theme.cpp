#include "app/window/theme.h"

#include "app/window/flat_style.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

namespace capview {
namespace {

struct Colours {
    QRgb window, base, button, line, text, quietText, disabledText, accent, warning;
};

constexpr Colours kLight{0xf4f5f7, 0xffffff, 0xffffff, 0xd5d9df, 0x1d232c, 0x626b78, 0xaab0b9, 0x2f6fdb, 0xb3261e};
constexpr Colours kDark{0x24282f, 0x1a1d22, 0x30353e, 0x3d434e, 0xe6e9ee, 0x9aa3b0, 0x5f6773, 0x5b97f7, 0xff9c92};

QPalette paletteOf(const Colours& colours) {
    QPalette palette(QColor(colours.button), QColor(colours.window));
    const auto set = [&](std::initializer_list<QPalette::ColorRole> roles, QRgb colour) {
        for (const QPalette::ColorRole role : roles)
            palette.setColor(role, colour);
    };
    set({QPalette::Base, QPalette::ToolTipBase, QPalette::HighlightedText}, colours.base);
    set({QPalette::AlternateBase}, colours.window);
    set({QPalette::Mid, QPalette::Midlight, QPalette::Dark}, colours.line);
    set({QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}, colours.text);
    set({QPalette::PlaceholderText}, colours.quietText);
    set({QPalette::Highlight, QPalette::Link, QPalette::LinkVisited}, colours.accent);
    set({QPalette::BrightText}, colours.warning);
    for (const QPalette::ColorRole role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::PlaceholderText})
        palette.setColor(QPalette::Disabled, role, colours.disabledText);
    return palette;
}

/// Asked before any theme is applied, since that replaces the desktop's palette.
bool isDesktopDark() {
    static const bool isDark = QApplication::palette().window().color().lightness() < 128;
    return isDark;
}

} // namespace

void installStyle() {
    isDesktopDark();
    QApplication::setStyle(new FlatStyle);
}

void applyTheme(const QString& theme) {
    const bool followsDark = isDesktopDark() && theme != "light";
    const QPalette palette = paletteOf(followsDark || theme == "dark" ? kDark : kLight);
    if (QApplication::platformName().startsWith("wayland")) {
        // Qt draws window frames there, flat and in the application's colour, so a dialog would have no edge.
        QPalette frames = palette;
        frames.setColor(QPalette::Window, palette.color(QPalette::Mid));
        QApplication::setPalette(frames);
        QApplication::setPalette(palette, "QWidget");
    } else {
        QApplication::setPalette(palette);
    }
    QToolTip::setPalette(palette);
}

} // namespace capview
